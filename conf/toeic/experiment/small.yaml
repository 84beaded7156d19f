# @package _global_
# python -m toeic.train experiment=small
# The paper's two stages at a size for two cores. The paper's own head needs far more questions, so this has ours.
defaults:
  - override /backbone: roberta_base
  - override /head: filled
  - override /corpus: common_voice

backbone:
  learning_rate: 4e-5  # it beat 2e-5 on validation
augment:
  size: 6400
augmented:
  batch_size: 16
  validate_every: null
finetune:
  epochs: 1
  batch_size: 16
  validate_every: 91  # half an epoch
