"""Keeping a stage's best weights, and stopping when they no longer improve.

Lightning's ModelCheckpoint and EarlyStopping know no starting model, no plateau and no ties, and the first
writes a whole checkpoint at each gain.
"""

from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from wordlab.training.settings import Stage


@dataclass
class History:
    best_step: int = 0
    best_score: float | None = None
    best_loss: float = 0.0
    # Patience counts from the last validation that gained more than `min_delta`, which need not be the best.
    score_to_beat: float | None = None
    waited: int = 0
    left_plateau: bool = False
    validations: list[dict[str, Any]] = field(default_factory=list)  # each one's step and measures

    def record(self, step: int, measures: dict[str, float], stage: Stage, on_plateau: bool = False) -> bool:
        """Take in a validation, and say whether it is the best so far."""
        self.validations.append({"step": step, **measures})
        score = -measures["loss"] if stage.monitor == "loss" else measures[stage.monitor]
        self.left_plateau = self.left_plateau or not on_plateau
        # The start is no mark for patience: training often dips below it before it passes it.
        if _beats(score, self.score_to_beat, stage.min_delta) or not self.left_plateau:
            self.score_to_beat = score if step and self.left_plateau else None
            self.waited = 0
        else:
            self.waited += 1
        # Accuracy moves in whole questions, so ties are common. The loss breaks them.
        loss = measures["loss"]
        if is_best := _beats(score, self.best_score) or (score == self.best_score and loss < self.best_loss):
            self.best_step, self.best_score, self.best_loss = step, score, loss
        return is_best

    def out_of_patience(self, stage: Stage) -> bool:
        return stage.patience is not None and self.waited >= stage.patience


class BestWeights(Callback):
    """A `Trainer.validate` before the fit lets the starting model compete."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.history = stage, History()
        self._weights: dict[str, torch.Tensor] = {}

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.sanity_checking:
            return
        is_best = self.history.record(trainer.global_step, validated(trainer), self.stage, module.on_plateau)
        if is_best and self.stage.keep == "best":
            # Frozen weights too, since a callback may thaw them later.
            self._weights = {
                name: own.detach().to("cpu", copy=True) for name, own in module.named_parameters()
            }
        trainer.should_stop |= self.history.out_of_patience(self.stage)

    def restore(self, module: Any, last_step: int) -> int:
        """Give the module the weights that are kept, and say after which step they were taken."""
        only_start = [one["step"] for one in self.history.validations] == [0]
        if only_start or not self._weights:
            return last_step
        module.load_state_dict(self._weights, strict=False)
        return self.history.best_step

    def state_dict(self) -> dict[str, Any]:
        return {"history": asdict(self.history), "weights": self._weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history, self._weights = History(**state_dict["history"]), state_dict["weights"]


def validated(trainer: Trainer) -> dict[str, float]:
    logged = trainer.callback_metrics
    return {name.removeprefix("val/"): float(logged[name]) for name in logged if name.startswith("val/")}


def _beats(score: float, mark: float | None, margin: float = 0.0) -> bool:
    return mark is None or score > mark + margin
