# BERT-base on the target and its nearest words.
defaults:
  - /backbone@backbone: bert_base
  - _self_

_target_: lcp.states.views.View
layers: [4, 6]
window: 3
