# @package _global_
# python -m toeic.train -m experiment=learning_rates_small
# The search for two cores, around the rate of experiment=small.
defaults:
  - small
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      augment: none
      backbone.learning_rate: 2e-5,4e-5,8e-5
