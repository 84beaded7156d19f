# A logger's save_dir is RUN/NAME/STAGE. For several loggers: 'logger=[tensorboard,csv]'
tensorboard:
  _target_: pytorch_lightning.loggers.TensorBoardLogger
  name: ""
  version: ""
  default_hp_metric: false
