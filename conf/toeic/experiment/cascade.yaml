# @package _global_
# python -m toeic.train experiment=cascade
# The default solver. No model is trained: five weights are fitted on validation.
defaults:
  - untrained
  - override /backbone: modernbert_large
  - override /head: mask
  - override /cascade: default
  - override /data: second_bank
