# BERT-base on the target alone.
defaults:
  - /backbone@backbone: bert_base
  - _self_

_target_: lcp.states.views.View
layers: [4, 6]
window: 0
