# JUST-BLUE as published: python -m lcp.train
# One model:              python -m lcp.train member=token backbone=roberta_base
defaults:
  - common
  - _self_
  - data: complex
  - backbones: base
  - recipe@members.bert_token.train: bert_sklearn
  - recipe@members.bert_sentence.train: bert_sklearn
  - recipe@members.roberta_token.train: simpletransformers
  - recipe@members.roberta_sentence.train: simpletransformers
  - recipe@continued: continued
  - ensemble: just_blue
  - stack: null  # an ensemble with fitted weights, in place of JUST-BLUE
  - member: null  # train this one model, and no ensemble
  - backbone: null
  - experiment: null

build_job: lcp.train.build_job
module:
  _target_: lcp.ComplexityModule  # or a subclass, such as one with another loss

init_from: null  # a run or a saved model to go on from; with train.epochs=0, only to score
token_weight: 0.8  # within each backbone's pair; the sentence member has the rest
norms: false  # give the members that read lexical features the word norms that are for non-commercial use only

members:
  bert_token:
    _target_: lcp.members.transformer.TransformerMember
    input: token
    backbone: ${backbones.bert}
  bert_sentence:
    _target_: lcp.members.transformer.TransformerMember
    input: sentence
    backbone: ${backbones.bert}
  roberta_token:
    _target_: lcp.members.transformer.TransformerMember
    input: token
    backbone: ${backbones.roberta}
  roberta_sentence:
    _target_: lcp.members.transformer.TransformerMember
    input: sentence
    backbone: ${backbones.roberta}

# What is set below holds for every member and view, though not for a language_model. null leaves each its own.
backbone:
  name: null  # a hub id or a folder
  revision: null
train:
  epochs: null
  learning_rate: null
  batch_size: null
  max_length: null
  warmup: null
  weight_decay: null
  max_grad_norm: null
  dropout: null
  monitor: null
  validate_every: null
  patience: null
  min_delta: null
  keep: null
  held_out: null
  freeze_embeddings: null
  start_at_mean: null

hydra:
  searchpath:
    - pkg://wordlab_conf.common
