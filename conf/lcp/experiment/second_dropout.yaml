# @package _global_
# RoBERTa's token member with the second dropout of the paper's library, for the seeds of experiment=token_seeds.
# python -m lcp.train -m experiment=second_dropout
defaults:
  - override /member: roberta_token
  - _self_

module:
  _target_: lcp.module.TwiceDroppedModule

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 0,1,2,3,4
