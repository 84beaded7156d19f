"""Cross-validation on the training and validation rows together, grouped by target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from lcp.datamodule import NO_TRAINING_FILE, RatedWords, without_repeats
from lcp.item import Item
from lcp.splitting import deal_folds, select
from wordlab.core.checks import Checked, whole
from wordlab.errors import WordLabError
from wordlab.training.splits import Splits

_WATCHED_ROWS = 256


@dataclass(frozen=True)
class Folds(Checked):
    """A target, whatever its capitals, lies in one fold.

    A phrase is a target of its own, whose words may be targets in other folds. CompLex's test set is split
    in the same way, so keeping those words apart as well would measure a harder task than the real one.
    """

    data: RatedWords
    count: Annotated[int, whole(2), "stack.folds"]
    seed: int = 0

    @cached_property
    def items(self) -> list[Item]:
        splits = self.data.splits
        if not splits.train:
            raise WordLabError(NO_TRAINING_FILE)
        items = [*splits.train, *splits.validation]
        # The validation rows are trained on here, so they too must not recur in a test.
        return without_repeats(items, list(splits.tests.values())) if self.data.drops_repeats else items

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each item's fold, from 1."""
        return deal_folds(self.items, self.count, self.seed)

    def select(self, chosen: np.ndarray) -> list[Item]:
        return select(self.items, chosen)


class FoldData(RatedWords):
    """What a member may learn from: all the folds but `held_out`. It holds no other label."""

    validates = False

    def __init__(self, folds: Folds, held_out: int | None) -> None:
        super().__init__()
        self.folds, self.held_out, self.label = folds, held_out, folds.data.label

    def identity(self) -> dict[str, Any]:
        # The model of all the rows is the same however they are dealt into folds.
        dealing = {"count": self.folds.count, "seed": self.folds.seed} if self.held_out else {}
        return {"whole": self.folds.data, "fold": self.held_out, **dealing}

    def read(self) -> Splits[Item]:
        train = self.folds.select(self.folds.numbers != self.held_out)
        # No stage validates on these rows. They are for a user's member that wants some to watch.
        return Splits(train, train[:: 1 + len(train) // _WATCHED_ROWS], {}, self.folds.data.splits.details)

    def unlabelled(self) -> Sequence[Item]:
        return self.folds.data.unlabelled()
