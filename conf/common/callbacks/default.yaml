# Add one with +callbacks.NAME._target_=CLASS, and leave one out with callbacks.NAME=null.
progress:
  _target_: wordlab.training.callbacks.progress.StageProgress
learning_rate:
  _target_: pytorch_lightning.callbacks.LearningRateMonitor
  logging_interval: step
