"""BERTOEIC's LightningModule, for any head."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torchmetrics.functional.classification import multiclass_accuracy

from toeic.heads import Head
from toeic.question import MOST_OPTIONS, Question
from wordlab.training.module import TaskModule

# A new head first learns which options are usually right, which is worth about 40% with four of them. It has
# begun to read the question once it is this far from chance to a full score: 50%.
_PLATEAU_GAIN = 1 / 3


class ToeicModule(TaskModule[Question]):
    monitors = ("accuracy", "loss")

    def __init__(self, head: Head, wrong_keys: float = 0.0) -> None:
        """`wrong_keys` is the share of keys that are taken to be drawn at random."""
        super().__init__(head)
        self._wrong_keys = wrong_keys

    def targets(self, records: Sequence[Question]) -> Tensor:
        return torch.tensor([question.answer for question in records])

    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        losses = cross_entropy(outputs, targets, reduction="none")  # equation 4
        if not self._wrong_keys:
            return losses
        # A key that the model finds absurd is put down to chance, and gives almost no gradient.
        by_chance = self._wrong_keys / outputs.isfinite().sum(dim=1)
        return -((1 - self._wrong_keys) * (-losses).exp() + by_chance).log()

    def is_plateau(self, outputs: Tensor, metrics: dict[str, float | None]) -> bool:
        chance = (1 / outputs.isfinite().sum(dim=1)).mean().item()
        accuracy = metrics["accuracy"] or 0.0
        return not self.model.works_untrained and accuracy < chance + _PLATEAU_GAIN * (1 - chance)

    def metrics(self, outputs: Tensor, targets: Tensor) -> dict[str, float | None]:
        return {
            "accuracy": multiclass_accuracy(outputs.argmax(1), targets, MOST_OPTIONS, average="micro").item()
        }
