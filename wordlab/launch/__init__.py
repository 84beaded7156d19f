"""From a Hydra config to running jobs: here, on several GPUs or on Slurm."""
