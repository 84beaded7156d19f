# python -m toeic.train
defaults:
  - common
  - _self_
  - backbone: roberta_base
  - head: mask
  - optional head_defaults: ${head}
  - cascade: none
  - augment: mixed
  - corpus: default
  - data: paper
  - experiment: null

build_job: toeic.train.build_job
module:
  _target_: toeic.ToeicModule  # or a subclass, such as one with another loss

init_from: null  # a run, or one of its models, to start from in place of `backbone` and `head`
wrong_keys: 0.0  # the share of the real questions' keys that the loss takes to be wrong

augment:
  size: 100000

# The first stage, on augmented questions. `augment=none` leaves it out.
augmented:
  epochs: 1
  learning_rate: ${backbone.learning_rate}
  batch_size: 64
  validate_every: 1000
  patience: null
  min_delta: 0.0
  monitor: accuracy
  warmup: 0.06
  weight_decay: 0.01
  max_grad_norm: 1.0

# The second stage, on real questions. `finetune.epochs=0` leaves it out.
finetune:
  epochs: 3
  learning_rate: ${backbone.learning_rate}
  batch_size: 32
  validate_every: null
  patience: null
  min_delta: 0.0
  monitor: accuracy
  warmup: 0.06
  weight_decay: 0.01
  max_grad_norm: 1.0

hydra:
  searchpath: [pkg://wordlab_conf.common]
