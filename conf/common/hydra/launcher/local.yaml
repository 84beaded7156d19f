# The default for -m: each job in a fresh process, on the next free GPUs or a share of the cores.
_target_: hydra_plugins.wordlab_launchers.launchers.LocalLauncher
jobs_per_gpu: 1  # small jobs that share a GPU
cpu_jobs: null  # at once, without a GPU; by default up to 4, as cores and memory (8 GB each) allow
save_seconds: 60  # after Ctrl-C, the time that jobs get to save before they are killed
