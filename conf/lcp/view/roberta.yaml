# RoBERTa-base on the target alone. It is the one view that sees capitals.
defaults:
  - /backbone@backbone: roberta_base
  - _self_

_target_: lcp.states.views.View
layers: [1, 2, 4]
window: 0
