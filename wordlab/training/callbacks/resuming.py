"""The one checkpoint from which a stage resumes, saved by the clock and on Ctrl-C or SIGTERM.

ModelCheckpoint saves inside a step, or before a validation that a resumed Trainer then leaves out. This saves
just before a batch, where nothing is pending.
"""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import TensorBoardLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO
from tensorboard.compat.proto.event_pb2 import Event, SessionLog

from wordlab.core import ranks
from wordlab.core.atomic import atomic_path
from wordlab.core.signals import handling
from wordlab.io.command import tell
from wordlab.training.sampler import Position

log = logging.getLogger(__name__)

# A validation is followed by a save if that keeps saving under this share of the time.
_SAVING_SHARE = 0.03
_SHORT_STAGE_SECONDS = 60
_AGREEING_SECONDS = 1.0  # how often several ranks ask each other whether to save or stop


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own stages the file in TMPDIR, from where a move is not atomic."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with atomic_path(Path(path)) as staged, staged.open("wb") as stream:
            torch.save(checkpoint, stream)


class Resuming(Callback):
    """It must be the Trainer's first callback, and the Trainer's calls must lie within `listening`."""

    def __init__(self, path: Path | None, minutes: float) -> None:
        self.path, self.seconds = path, 60 * minutes
        self._caught: set[int] = set()
        self._is_finished = self._has_validated = False
        self._save_seconds = 0.0

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Lightning would exit with 1 after Ctrl-C, and with 0 after SIGTERM."""
        with handling(self._catch, signal.SIGINT, signal.SIGTERM):
            try:
                yield
            except SystemExit:
                if not self._caught:
                    raise
        if signal.SIGINT in self._caught:
            raise KeyboardInterrupt
        if self._caught:
            raise SystemExit(128 + signal.SIGTERM)

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._take_sigterm()
        self._saved_at = self._agreed_at = time.monotonic()
        self._agreed_step, self._next_agreement = trainer.global_step, trainer.global_step + 1
        trainer.should_stop |= self._is_finished
        if trainer.ckpt_path:
            log.info("Resuming from step %d of %s.", trainer.global_step, trainer.estimated_stepping_batches)
        _forget_later_points(trainer)

    def on_train_epoch_start(self, trainer: Trainer, module: Any) -> None:
        self._between_steps(trainer)  # before other callbacks begin the epoch, as they will again on resuming

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Any, batch_idx: int) -> None:
        if batch_idx % trainer.accumulate_grad_batches == 0:
            self._between_steps(trainer)

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        trainer.fit_loop._restarting = False  # or ReduceLROnPlateau would not hear of a resumed epoch

    def on_validation_start(self, trainer: Trainer, module: Any) -> None:
        self._take_sigterm()
        self._has_validated = trainer.state.fn == "fit"

    def on_test_start(self, trainer: Trainer, module: Any) -> None:
        self._take_sigterm()

    def on_validation_batch_start(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if self._caught and trainer.state.fn != "fit":  # there is nothing to save
            raise SystemExit

    on_test_batch_start = on_validation_batch_start

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        # A save now guards only the scoring that is left, so a short stage does without.
        self._is_finished = True
        self._save_and_stop_if_due(trainer, time.monotonic() - self._saved_at >= _SHORT_STAGE_SECONDS)

    def on_save_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        position = trainer.datamodule.state_dict()  # type: ignore[attr-defined]
        total = trainer.fit_loop.epoch_loop.batch_progress.total.processed // trainer.datamodule.passes  # type: ignore[attr-defined]
        checkpoint["resuming"] = {"position": position, "batches": total, "is_finished": self._is_finished}

    def on_load_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        """Set Lightning's counters to where the save was made, in the passes that a batch now takes."""
        saved, passes = checkpoint["resuming"], trainer.datamodule.passes  # type: ignore[attr-defined]
        (epoch, done), self._is_finished = Position(**saved["position"]), saved["is_finished"]

        def counted(started: int, ended: int) -> dict[str, int]:
            return {"ready": started, "started": started, "processed": ended, "completed": ended}

        epochs = counted(epoch + bool(done), epoch)
        batches = {"total": passes * saved["batches"], "current": passes * done}
        checkpoint["loops"]["fit_loop"] |= {
            "epoch_progress": {"total": epochs, "current": epochs},
            "epoch_loop.batch_progress": {name: counted(count, count) for name, count in batches.items()}
            | {"is_last_batch": False},
            "epoch_loop.state_dict": {"_batches_that_stepped": checkpoint["global_step"]},
        }

    def _between_steps(self, trainer: Trainer) -> None:
        step, now = trainer.global_step, time.monotonic()
        if step < self._next_agreement:
            return
        wait = min(self._save_seconds / _SAVING_SHARE, self.seconds) if self._has_validated else self.seconds
        gap = int(min(_AGREEING_SECONDS, self.seconds) * (step - self._agreed_step) / (now - self._agreed_at))
        gap = self._save_and_stop_if_due(trainer, now - self._saved_at >= wait, gap)
        self._agreed_step, self._agreed_at, self._has_validated = step, now, False
        self._next_agreement = step + (max(gap, 1) if ranks.count() > 1 else 1)

    def _take_sigterm(self) -> None:
        # Lightning's handler broadcasts from wherever the signal finds a rank, which can cross the exchange
        # of gradients, and it abandons a validation. It puts back the earlier handler when it is done.
        signal.signal(signal.SIGTERM, self._catch)

    def _catch(self, number: int, frame: object) -> None:
        if number == signal.SIGINT and number in self._caught:
            raise KeyboardInterrupt
        self._caught.add(number)

    def _save_and_stop_if_due(self, trainer: Trainer, is_due: bool, gap: int = 0) -> int:
        """The ranks follow the first one's clock, and any one's signal. Returns the first one's `gap`."""
        caught, dues, gaps = zip(*ranks.gather((set(self._caught), is_due, gap)), strict=True)
        asked = set().union(*caught)
        if trainer.is_global_zero and signal.SIGINT in asked:
            tell("\nSaving a checkpoint. Ctrl-C again stops at once.")
        if self.path and (asked or dues[0]) and _has_finite_weights(trainer):
            started = time.monotonic()
            # The other ranks wait in it, as they must: their launcher kills the rest once one has ended.
            trainer.save_checkpoint(self.path, weights_only=False)
            self._saved_at = time.monotonic()
            self._save_seconds = self._saved_at - started
            if asked:
                log.warning(
                    "Stopped after step %d. The same command goes on from there.", trainer.global_step
                )
        if asked:
            self._caught |= asked
            raise SystemExit
        return gaps[0]


def _has_finite_weights(trainer: Trainer) -> bool:
    return bool(torch.nn.utils.get_total_norm(list(trainer.lightning_module.parameters())).isfinite())


def _forget_later_points(trainer: Trainer) -> None:
    """What the last attempt logged past its checkpoint is about to be done again.

    A fresh start is marked too, since TensorBoard passes over the first mark.
    """
    for logger in trainer.loggers:
        if isinstance(logger, TensorBoardLogger) and trainer.is_global_zero:
            restart = Event(session_log=SessionLog(status=SessionLog.START))
            logger.experiment._get_file_writer().add_event(restart, max(trainer.global_step, 1))
