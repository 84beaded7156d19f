# @package _global_
# python -m toeic.train experiment=exam_small
# experiment=small with generated questions of a real exam's types.
defaults:
  - small
  - override /augment: exam
  - _self_
