# @package _global_
# The pair head stays at chance for about an epoch of real questions, and then needs many more.
finetune:
  epochs: 20
  batch_size: 16
  patience: 4
augmented:
  validate_every: 200  # often enough to tell whether it is still climbing
