# One transformer on the token alone: python -m lcp.train member=token backbone=roberta_base
defaults:
  - /recipe@train: simpletransformers
  - _self_

_target_: lcp.members.transformer.TransformerMember
input: token  # token or sentence
backbone: ${backbones.roberta}  # the pretrained model
