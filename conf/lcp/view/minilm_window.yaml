# MiniLM on the target and more of its sentence.
defaults:
  - /backbone@backbone: minilm
  - _self_

_target_: lcp.states.views.View
layers: [3]
window: 6
