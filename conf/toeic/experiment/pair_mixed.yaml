# @package _global_
# python -m toeic.train experiment=pair_mixed
# The paper's head and both its stages, at the largest size that suits a CPU.
defaults:
  - override /backbone: roberta_base
  - override /head: pair
  - override /corpus: common_voice
  - _self_

backbone:
  learning_rate: 3e-5
augment:
  size: 40000
augmented:
  batch_size: 16
  validate_every: 500
finetune:
  epochs: 4
