# The warm-up, and then no decay.
_target_: transformers.get_constant_schedule_with_warmup
