# Any other argument of the Trainer can be added, as in +trainer.limit_train_batches=20.
_target_: pytorch_lightning.Trainer
fast_dev_run: false  # a batch of each stage, into runs/.debug

# How a job uses the hardware. None of this is part of a run's name.
accelerator: auto  # auto, cpu or gpu
devices: 1  # more than one trains with DDP; the batch size stays the global one
precision: auto  # bf16 where it is native, else float32; or any of Lightning's
accumulate: 1  # split each device's share of a batch into this many passes
gradient_checkpointing: false  # less memory, for more computation
compile: null  # torch.compile; by default, for long stages on a GPU
workers: 0  # processes that prepare batches
checkpoint_minutes: 5  # between checkpoints, and so the most that a kill loses
log_every: 20  # steps between the points of a curve
