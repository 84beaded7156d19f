"""A stage's progress bar and TensorBoard curves."""

import logging
import math
import sys
import time
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from wordlab.core import ranks
from wordlab.errors import WordLabError
from wordlab.training.feed import Feed

log = logging.getLogger(__name__)


class Curves(Callback):
    def __init__(self, name: str, feed: Feed, folder: Path) -> None:
        self.name, self.feed, self.folder = name, feed, folder
        self._losses: list[torch.Tensor] = []
        self._writer: SummaryWriter | None = None

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        step = self.feed.progress.step
        if trainer.is_global_zero:
            # What an earlier attempt logged past its last checkpoint is about to be done again.
            self._writer = SummaryWriter(str(self.folder), purge_step=step + 1)
        self._bar = tqdm(
            desc=self.name,
            total=self.feed.plan.steps,
            initial=step,
            unit=" steps",
            mininterval=0.2 if sys.stderr.isatty() else 30,
            disable=not trainer.is_global_zero,
        )
        if module.validation_metrics:  # the starting model's
            self.on_validation_end(trainer, module)

    def on_train_epoch_start(self, trainer: Trainer, module: Any) -> None:
        self._since = time.perf_counter()

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, batch: Any, index: int) -> None:
        self._losses.append(outputs["loss"])
        if (index + 1) % self.feed.runtime.accumulate == 0:
            self._bar.update()
            if self.feed.progress.step % self.feed.runtime.log_every == 0 or trainer.is_last_batch:
                self._log_training()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        metrics = {name: value for name, value in module.validation_metrics.items() if value is not None}
        self._require_finite(metrics["loss"])
        self._write({f"val/{name}": value for name, value in metrics.items()})
        self._bar.clear()
        figures = ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())
        log.info(
            "%s, step %d of %d: validation %s",
            self.name,
            self.feed.progress.step,
            self.feed.plan.steps,
            figures,
        )

    def close(self) -> None:
        if hasattr(self, "_bar"):
            self._bar.close()
        if self._writer is not None:
            self._writer.close()

    def _log_training(self) -> None:
        # The only place where training waits for the device.
        plan, step = self.feed.plan, self.feed.progress.step
        steps = len(self._losses) // self.feed.runtime.accumulate
        loss = sum(ranks.gather(torch.stack(self._losses).sum().item())) / ranks.count() / steps
        self._require_finite(loss)
        examples = sum(len(plan.batch(done)) for done in range(step - steps, step))
        now = time.perf_counter()
        self._write(
            {
                "train/loss": loss,
                "train/learning_rate": plan.learning_rate(step - 1),
                "train/examples_per_second": examples / (now - self._since),
                "train/epoch": step / plan.steps_per_epoch,
            }
        )
        self._bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
        self._losses, self._since = [], now

    def _write(self, scalars: dict[str, float]) -> None:
        if self._writer is not None:
            for tag, value in scalars.items():
                self._writer.add_scalar(tag, value, self.feed.progress.step)

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise WordLabError(
                f"The loss became {loss} by step {self.feed.progress.step} of the {self.name} stage. "
                "Try a lower learning rate."
            )
