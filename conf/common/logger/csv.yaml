# The curves as a CSV file. A resumed stage goes on in the next version_N folder.
csv:
  _target_: pytorch_lightning.loggers.CSVLogger
  name: ""
