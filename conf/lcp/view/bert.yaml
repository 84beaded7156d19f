# BERT-base on the target alone.
defaults:
  - /backbone@backbone: bert_base
  - _self_

_target_: lcp.states.views.View
layers: [4, 6]  # from 1; their states are averaged
window: 0  # words on each side of the target
