# @package _global_
# python -m toeic.train experiment=best
# The default solver, with the top of ModernBERT-large fine-tuned on the close calls of both banks.
# It leads on validation, and is no better on test: see docs/beyond-bertoeic.md.
defaults:
  - cascade
  - _self_

head:
  trained_layers: 8
wrong_keys: 0.05
finetune:
  epochs: 1
  batch_size: 16
  learning_rate: 4e-5
  warmup: 0.1
