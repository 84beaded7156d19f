# @package _global_
# JUST-BLUE's two token members, with five seeds each.
# python -m lcp.train -m experiment=token_seeds
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 0,1,2,3,4
      member: roberta_token,bert_token
