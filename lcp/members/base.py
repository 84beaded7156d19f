"""What an ensemble asks of a member."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lcp.item import Item
from wordlab.errors import WordLabError
from wordlab.runs.job import Cost, Label

if TYPE_CHECKING:
    from lcp.datamodule import RatedWords
    from wordlab.runs.context import RunContext
    from wordlab.training.settings import Runtime

Predict = Callable[[Sequence[Item]], ArrayLike]


class Member(ABC):
    """A way to rate words. Its public attributes are its settings, and name its runs."""

    distributed: ClassVar[bool] = False  # whether `fit` is called on every rank, or on the first alone
    uses_trainer: ClassVar[bool] = False  # so that the optimiser, callbacks and the like name its runs

    @abstractmethod
    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> Mapping[str, Any] | None:
        """Learn from `data.splits.train`, and save into the empty `folder`. What it returns is recorded."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        """A function from items to their complexities, from what `fit` saved."""

    def check(self, data: RatedWords) -> Cost:
        """Raise a WordLabError if this cannot work, without loading a model."""
        return Cost()

    def labels(self) -> dict[str, Label]:
        """Values for any of `lcp.recipe.LABELS`, which reports and TensorBoard show."""
        return {"model": type(self).__name__}


def complexities(predict: Predict, items: Sequence[Item]) -> np.ndarray:
    """A member's predictions, checked and brought into [0, 1]."""
    scores = np.asarray(predict(items), dtype=np.float64)
    if scores.shape != (len(items),):
        raise WordLabError(
            f"A member must give one number for each of {len(items)} items, not {scores.shape}."
        )
    if not np.isfinite(scores).all():
        raise WordLabError("A member gave predictions that are not numbers. Its training probably diverged.")
    return scores.clip(0, 1)
