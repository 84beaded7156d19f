"""How far a stage has come, which of its validations was the best, and whether to stop."""

from dataclasses import dataclass, field
from typing import Any

from wordlab.training.settings import Stage


@dataclass
class Progress:
    step: int = 0
    best_step: int = 0
    best_score: float | None = None
    best_loss: float = 0.0
    # Patience counts from the last validation that gained more than `min_delta`, which need not be the best.
    score_to_beat: float | None = None
    validations_since_best: int = 0
    left_plateau: bool = False
    validations: list[dict[str, Any]] = field(default_factory=list)  # each one's step and metrics

    def record(self, metrics: dict[str, float | None], stage: Stage, on_plateau: bool = False) -> bool:
        """Take in a validation, and say whether it is the best so far."""
        stage.require_monitor(tuple(metrics))
        self.validations.append({"step": self.step, **metrics})
        # None is a metric with no value, such as the correlation of constant predictions.
        score = metrics[stage.monitor]
        if score is not None and stage.monitor == "loss":
            score = -score
        self.left_plateau = self.left_plateau or not on_plateau
        # The start is no mark for patience: training often dips below it before it passes it.
        if _beats(score, self.score_to_beat, stage.min_delta) or not self.left_plateau:
            self.score_to_beat = score if self.step and self.left_plateau else None
            self.validations_since_best = 0
        else:
            self.validations_since_best += 1
        # Accuracy moves in whole questions, so ties are common. The loss breaks them.
        loss = metrics.get("loss") or 0.0
        if is_best := _beats(score, self.best_score) or (score == self.best_score and loss < self.best_loss):
            self.best_step, self.best_score, self.best_loss = self.step, score, loss
        return is_best

    def out_of_patience(self, stage: Stage) -> bool:
        return stage.patience is not None and self.validations_since_best >= stage.patience


def _beats(score: float | None, mark: float | None, margin: float = 0.0) -> bool:
    return mark is None or (score is not None and score > mark + margin)
