"""What happens around a training step: its dropout's seed, a validation, compiling."""

import math
from typing import Any

import numpy as np
import torch
import torch._inductor.config
from pytorch_lightning import Callback, Trainer

from wordlab.training.module import ends_step

_STEPS_WORTH_COMPILING = 1000


class SeedEachStep(Callback):
    """So that a resumed fit draws what an unbroken one does. Lightning saves no random states."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Any, batch_idx: int) -> None:
        passes, device = trainer.accumulate_grad_batches, module.device
        place = [self.seed, trainer.global_step, trainer.global_rank * passes + batch_idx % passes]
        seed = int(np.random.SeedSequence(place).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.default_generators[device.index or 0].manual_seed(seed)


class ExtraValidations(Callback):
    """Validates every so many steps and after the last. `val_check_interval` would drop each epoch's own."""

    def __init__(self, every: int | None) -> None:
        self.every = every

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        # A resumed Trainer would first look whether a validation is due, and count that as a step.
        self._usual, trainer.val_check_batch = trainer.val_check_batch, math.inf

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        step = trainer.global_step
        is_due = step == trainer.max_steps or (self.every and step % self.every == 0)
        trainer.val_check_batch = 1 if is_due and ends_step(trainer, batch_idx) else self._usual


class CompileLayers(Callback):
    """`torch.compile` for the backbone's layers. By default, only where CUDA graphs repay the wait."""

    def __init__(self, always: bool = False) -> None:
        self.always = always

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        encoder = module.model.encoder
        # A replayed graph reuses its gradients' memory, so each backward pass must be followed by a step.
        replayable = trainer.accumulate_grad_batches == trainer.world_size == 1 and not encoder.recomputes
        graphs = replayable and encoder.packs and module.device.type == "cuda"
        if not self.always:
            if (
                not graphs
                or trainer.estimated_stepping_batches - trainer.global_step < _STEPS_WORTH_COMPILING
            ):
                return
            # Nobody asked for it, so a node with no C compiler should just train more slowly.
            torch._dynamo.config.suppress_errors = True
        torch._inductor.config.triton.cudagraph_dynamic_shape_warn_limit = None
        encoder.compile_layers(graphs)
