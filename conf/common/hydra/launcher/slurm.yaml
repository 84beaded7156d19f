# A site's settings go here, or in a file of its own that extends this one (see docs/slurm.md).
_target_: hydra_plugins.wordlab_launchers.launchers.SlurmLauncher
partition: null  # sbatch's --partition
account: null  # sbatch's --account
qos: null  # sbatch's --qos
constraint: null  # sbatch's --constraint
gpu: gpu  # the resource, of which a job asks for trainer.devices: gpu, gpu:a100, or null for none
cpus_per_device: 4  # cores for each of a job's devices
mem_gb_per_device: 32  # null for the partition's default
timeout_min: 240  # of one allocation: a longer job saves, requeues and resumes
save_seconds: 120  # how long before the limit a job is told to save
max_requeues: 20  # how often a job may requeue itself
poll_seconds: 15  # between looks at the queue
setup: []  # shell lines to run first, such as "module load cuda"
sbatch: {}  # any other options, such as {mail-type: FAIL}
