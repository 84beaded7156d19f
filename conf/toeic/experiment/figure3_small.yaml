# @package _global_
# python -m toeic.train -m experiment=figure3_small
# Figure 3's grid for two cores, without fine-tuning. The largest size shares its runs with table5_small.
defaults:
  - small
  - _self_

finetune:
  epochs: 0

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      augment: random,pos,lemma,mixed
      augment.size: 400,1600,6400
