# It keeps far less state than AdamW, for a small GPU.
_target_: torch.optim.Adafactor
