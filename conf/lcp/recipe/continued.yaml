# For init_from. The saved model competes for best, so going on cannot make it worse on validation.
defaults:
  - simpletransformers
  - _self_

keep: best
