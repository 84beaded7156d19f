# Needs the mlflow extra. Each stage is an MLflow run, and WordLab fills in what stands in braces.
mlflow:
  _target_: pytorch_lightning.loggers.MLFlowLogger
  experiment_name: wordlab
  run_name: "{run} {stage}"
  tracking_uri: ${oc.env:MLFLOW_TRACKING_URI,"sqlite:///{folder}/mlflow.db"}
