# @package _global_
# BERT's token member with the optimiser of the paper's library, for the seeds of experiment=token_seeds.
# python -m lcp.train -m experiment=bert_adam
defaults:
  - override /member: bert_token
  - override /optimizer: bert_adam
  - _self_

train:
  max_grad_norm: 0

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 0,1,2,3,4
