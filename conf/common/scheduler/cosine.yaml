# The warm-up, then a cosine decay to zero.
_target_: transformers.get_cosine_schedule_with_warmup
