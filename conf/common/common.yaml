# What both tasks' configs start from.
defaults:
  - trainer: default
  - optimizer: adamw
  - scheduler: linear
  - callbacks: default
  - logger: tensorboard
  - override /hydra/launcher: local
  - _self_

seed: 0  # draws the new weights, the batches' order, dropout and generated questions
output_dir: runs  # holds the runs, and Hydra's own files
force: false  # train again what is already complete
accept_old_code: false  # use runs with these settings that were made before the code changed
dry_run: false  # list what would run, and check it, without loading a model

hydra:
  run:
    dir: ${expanduser:${output_dir}}/hydra/${now:%Y-%m-%d_%H-%M-%S.%f}
  sweep:
    dir: ${expanduser:${output_dir}}/hydra/${now:%Y-%m-%d_%H-%M-%S.%f}
  callbacks:
    launcher_guard:
      _target_: wordlab.launch.guard.LauncherGuard
  help:
    header: "Trains and tests a model. `backbone=` takes bert_base, roberta_large and others: see docs/config.md."
  job:
    chdir: false
    env_set:
      WORDLAB_STARTED: ${timestamp:}  # force=true redoes the runs from before this
  hydra_logging:  # of a sweep's own process
    loggers: ${hydra.job_logging.loggers}
  job_logging:
    formatters:
      simple:
        format: "%(message)s"
    handlers:
      console:
        stream: ext://sys.stderr
      file:
        delay: true  # never opened: a run keeps its log in its own folder
    root:
      handlers: [console]
    loggers:
      alembic: {level: WARNING}
      httpx: {level: WARNING}
      httpx2: {level: WARNING}
      huggingface_hub: {level: ERROR}
      matplotlib: {level: WARNING}
