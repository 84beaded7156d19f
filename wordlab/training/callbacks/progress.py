"""Watching a stage: its progress, and a loss that is no longer a number."""

import logging
import math
import sys
import time
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ProgressBar
from tqdm import tqdm

from wordlab.errors import WordLabError
from wordlab.training.callbacks.best import validated
from wordlab.training.module import ends_step, is_logged

log = logging.getLogger(__name__)


class StageProgress(ProgressBar):
    """One bar for all epochs, and a line for each validation.

    Lightning's bars write to stdout, which holds the results, and fill a job's log with their updates.
    """

    def __init__(self, stage: str = "training") -> None:
        super().__init__()
        self.stage, self._is_enabled = stage, True
        self._bar = tqdm(disable=True)

    def disable(self) -> None:
        self._is_enabled = False

    def enable(self) -> None:
        self._is_enabled = True

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._bar = tqdm(
            desc=self.stage,
            total=trainer.estimated_stepping_batches,
            initial=trainer.global_step,
            unit=" steps",
            mininterval=0.2 if sys.stderr.isatty() else 30,
            disable=not self._is_enabled,
        )
        self._since, self._examples = time.perf_counter(), 0

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._examples += len(batch.targets) * trainer.world_size
        if not ends_step(trainer, batch_idx):
            return
        self._bar.update()
        if is_logged(trainer, trainer.global_step):
            self._bar.set_postfix(
                loss=f"{trainer.callback_metrics.get('train/loss', math.nan):.4f}", refresh=False
            )
            module.log("train/examples_per_second", self._examples / (time.perf_counter() - self._since))
            self._since, self._examples = time.perf_counter(), 0

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if not trainer.sanity_checking:
            self._bar.clear()
            figures = ", ".join(f"{name} {value:.4f}" for name, value in validated(trainer).items())
            log.info("%s, step %d: validation %s", self.stage, trainer.global_step, figures)
            self._since, self._examples = time.perf_counter(), 0

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self._bar.close()

    def on_exception(self, trainer: Trainer, module: Any, exception: BaseException) -> None:
        self._bar.close()


class RequireFiniteLoss(Callback):
    """EarlyStopping's `check_finite` would end the fit as a success."""

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        if ends_step(trainer, batch_idx) and is_logged(trainer, trainer.global_step):
            self._check(trainer, "train/loss")

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        self._check(trainer, "val/loss")

    def _check(self, trainer: Trainer, name: str) -> None:
        if not math.isfinite(loss := float(trainer.callback_metrics.get(name, 0))):
            raise WordLabError(
                f"The loss became {loss} by step {trainer.global_step}. Try a lower learning rate."
            )
