# @package _global_
# python -m toeic.train experiment=sample_filled
# A head with new weights on the bundled samples. It starts at chance, where mask scoring starts near the ceiling.
defaults:
  - override /backbone: distilroberta
  - override /head: filled
  - override /corpus: sample
  - override /data: sample

augment:
  size: 1600
augmented:
  batch_size: 16
  validate_every: 25
finetune:
  epochs: 3
  batch_size: 16
trainer:
  log_every: 5
