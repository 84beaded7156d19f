"""The choice of a stage's best weights, and the one file from which it resumes."""

import logging
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from wordlab.core.atomic import atomic_path
from wordlab.training.feed import Feed
from wordlab.training.progress import Progress

log = logging.getLogger(__name__)

# A validation is followed by a save if that keeps saving under this share of the time.
_SAVING_SHARE = 0.03
_SHORT_STAGE_SECONDS = 60


class Checkpoints(Callback):
    def __init__(self, feed: Feed, path: Path) -> None:
        self.feed, self.path = feed, path
        self._best_weights: dict[str, torch.Tensor] = {}
        self._optimizer_state = None
        self._saved_at, self._save_seconds = time.monotonic(), 0.0
        self._validated_step = 0
        if path.exists():
            saved = torch.load(path, map_location="cpu", weights_only=True)
            feed.model.load_state_dict(saved["weights"])
            feed.progress = Progress(**saved["progress"])
            self._validated_step = feed.progress.step
            self._best_weights, self._optimizer_state = saved["best_weights"], saved["optimizer"]
            log.info("Resuming from step %d of %d.", feed.progress.step, feed.plan.steps)

    @property
    def finished(self) -> bool:
        plan, progress = self.feed.plan, self.feed.progress
        return progress.step == plan.steps or progress.out_of_patience(plan.stage)

    def restore_best(self) -> None:
        self.feed.model.load_state_dict(self._best_weights, strict=False)

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        if self._optimizer_state is not None:
            trainer.optimizers[0].load_state_dict(self._optimizer_state)
            self._optimizer_state = None

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, batch: Any, index: int) -> None:
        due = time.monotonic() - self._saved_at >= 60 * self.feed.runtime.checkpoint_minutes
        if due and (index + 1) % self.feed.runtime.accumulate == 0:
            self.save(trainer)

    def consider(self, module: Any) -> None:
        """Keep the weights if the module's last validation is the best."""
        stage, progress = self.feed.plan.stage, self.feed.progress
        self._validated_step = progress.step
        if progress.record(module.validation_metrics, stage, module.on_plateau) and stage.keep == "best":
            trained = (
                (name, weight) for name, weight in self.feed.model.named_parameters() if weight.requires_grad
            )
            self._best_weights = {name: weight.detach().to("cpu", copy=True) for name, weight in trained}

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        self.consider(module)
        interval = min(self._save_seconds / _SAVING_SHARE, 60 * self.feed.runtime.checkpoint_minutes)
        trainer.should_stop = self.finished
        # At a stage's end a save guards only the scoring that is left, so a short stage does without.
        worth_saving = not self.finished or time.monotonic() - self._saved_at >= _SHORT_STAGE_SECONDS
        if worth_saving and time.monotonic() - self._saved_at >= interval:
            self.save(trainer)

    def save(self, trainer: Trainer) -> None:
        step = self.feed.progress.step
        # Resuming from here would pass over the validation that is due.
        awaits_validation = self.feed.plan.next_validation(step - 1) == step != self._validated_step
        if not trainer.is_global_zero or awaits_validation or not self._weights_are_finite():
            return
        started = time.monotonic()
        state = {
            "progress": asdict(self.feed.progress),
            "weights": self.feed.model.state_dict(),
            "best_weights": self._best_weights,
            "optimizer": trainer.optimizers[0].state_dict(),
        }
        with atomic_path(self.path) as staged, staged.open("wb") as stream:
            torch.save(state, stream)
        self._saved_at = time.monotonic()
        self._save_seconds = self._saved_at - started

    def _weights_are_finite(self) -> bool:
        return bool(torch.nn.utils.get_total_norm(list(self.feed.model.parameters())).isfinite())
