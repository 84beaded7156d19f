# Needs the wandb extra. Each stage is a W&B run, and WordLab fills in what stands in braces.
wandb:
  _target_: pytorch_lightning.loggers.WandbLogger
  project: wordlab
  name: "{run} {stage}"
  group: "{run}"
  id: "{id}"  # the same when a stage is resumed
  offline: false
