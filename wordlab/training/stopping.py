"""Ctrl-C and SIGTERM end a stage between two steps, where the weights and the optimiser agree."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pytorch_lightning import Callback, Trainer

from wordlab.core import ranks
from wordlab.core.signals import handling
from wordlab.io.command import tell
from wordlab.training.checkpoints import Checkpoints


class Stopping(Callback):
    def __init__(self, checkpoints: Checkpoints) -> None:
        self._checkpoints = checkpoints
        self._caught: set[int] = set()

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Around `Trainer.fit`, which would exit with 1 after Ctrl-C, and with 0 after SIGTERM."""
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
        # Lightning's handler broadcasts from wherever the signal finds a rank, which can cross the exchange
        # of gradients, and it abandons a validation. It puts back the earlier handler after the stage.
        signal.signal(signal.SIGTERM, self._catch)

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Any, index: int) -> None:
        self._stop_if_asked(trainer)

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self._stop_if_asked(trainer)

    def _catch(self, number: int, frame: object) -> None:
        if number == signal.SIGINT and number in self._caught:
            raise KeyboardInterrupt
        self._caught.add(number)

    def _stop_if_asked(self, trainer: Trainer) -> None:
        if not (asked := set().union(*ranks.gather(self._caught))):
            return
        self._caught |= asked
        if trainer.is_global_zero and signal.SIGINT in asked:
            tell("\nSaving a checkpoint. Ctrl-C again stops at once.")
        # The other ranks wait, since whatever started them kills the rest soon after the first has ended.
        ranks.on_first(lambda: self._checkpoints.save(trainer))
        raise SystemExit
