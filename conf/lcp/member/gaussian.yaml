# A Gaussian process on lexical features, frozen transformers' states and a phrase's surprisal.
defaults:
  - /view@views.bert: bert
  - /view@views.bert_large: bert_large
  - /view@views.roberta: roberta
  - /view@views.bert_window: bert_window
  - /view@views.minilm_window: minilm_window
  - /backbone@language_model: smollm2_135m
  - _self_

_target_: lcp.members.gaussian.GaussianMember
steps: 40  # of learning how much each feature and view matters
norms: ${norms}
