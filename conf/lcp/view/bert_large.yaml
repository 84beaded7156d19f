# BERT-large on the target alone.
defaults:
  - /backbone@backbone: bert_large
  - _self_

_target_: lcp.states.views.View
layers: [8, 10, 12]
window: 0
