# A kernel regression on a frozen transformer's states and lexical features.
defaults:
  - /backbone@backbone: bert_base
  - _self_

_target_: lcp.members.frozen.FrozenMember
layers: [4, 6]  # from 1; their states are averaged, and the layers above them are never run
window: 0  # words on each side of the target
lexical_gamma: 0.12  # the kernel's sharpness on the lexical features
state_gamma: 0.25  # the kernel's sharpness on the states
alpha: 0.8  # the ridge penalty
norms: ${norms}  # whether to read the non-commercial word norms
