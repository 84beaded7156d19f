# Each stage gives its optimiser the learning rate and the weight decay.
_target_: torch.optim.AdamW
