# @package _global_
# python -m toeic.train experiment=pair_real
# The paper's head on the real questions alone, until validation accuracy stops rising.
defaults:
  - override /backbone: roberta_base
  - override /head: pair
  - override /augment: none
