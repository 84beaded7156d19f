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
  size: 100000  # how many questions to generate

# The first stage, on augmented questions. `augment=none` leaves it out.
augmented:
  epochs: 1  # 0 leaves the stage out
  learning_rate: ${backbone.learning_rate}  # the peak, after the warm-up
  batch_size: 64  # over all devices
  validate_every: 1000  # steps; there is also a validation after each epoch
  patience: null  # stop after this many validations that gain no more than min_delta
  min_delta: 0.0  # the least gain that renews the patience
  monitor: accuracy  # accuracy or loss: what chooses the best model
  warmup: 0.06  # the share of the steps over which the learning rate rises
  weight_decay: 0.01  # of the optimiser
  max_grad_norm: 1.0  # gradients are clipped to this norm; 0 for no clipping

# The second stage, on real questions. `finetune.epochs=0` leaves it out.
finetune:
  epochs: 3  # 0 leaves the stage out
  learning_rate: ${backbone.learning_rate}  # the peak, after the warm-up
  batch_size: 32  # over all devices
  validate_every: null  # steps; there is also a validation after each epoch
  patience: null  # stop after this many validations that gain no more than min_delta
  min_delta: 0.0  # the least gain that renews the patience
  monitor: accuracy  # accuracy or loss: what chooses the best model
  warmup: 0.06  # the share of the steps over which the learning rate rises
  weight_decay: 0.01  # of the optimiser
  max_grad_norm: 1.0  # gradients are clipped to this norm; 0 for no clipping

hydra:
  searchpath: [pkg://wordlab_conf.common]
