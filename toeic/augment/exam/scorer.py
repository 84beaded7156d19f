"""A masked LM's scores for the options of drafts. This is the costly part, so it is cached."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from toeic.augment.exam.drafts import Draft
from toeic.question import MOST_OPTIONS, Question
from wordlab.core.cache import cached
from wordlab.models.backbone import Backbone

if TYPE_CHECKING:
    from toeic.heads import MaskHead


class OptionScorer:
    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone

    def scores(self, drafts: Sequence[Draft]) -> list[np.ndarray]:
        """For each draft, the log-probability of its answer and then of each rival."""
        key = [self._backbone, drafts]
        folder = cached("exam", key, lambda folder: np.save(folder / "scores.npy", self._score(drafts)))
        return np.split(
            np.load(folder / "scores.npy"), np.cumsum([1 + len(one.rivals) for one in drafts[:-1]])
        )

    @cached_property
    def _head(self) -> MaskHead:
        from toeic.heads import MaskHead
        from wordlab.models.hardware import best_device

        return MaskHead(self._backbone, length_bonus=0.0).to(best_device())

    def _score(self, drafts: Sequence[Draft]) -> np.ndarray:
        from wordlab.models.scoring import score

        questions = [question for draft in drafts for question in _as_questions(draft)]
        grid = score(self._head, questions, alone=True).numpy()
        return np.concatenate([row[: len(one.options)] for row, one in zip(grid, questions, strict=True)])


def _as_questions(draft: Draft) -> list[Question]:
    """A head takes only so many options at once. In one batch, the questions still share their passes."""
    options = (draft.answer, *draft.rivals)
    return [
        Question(draft.answer, draft.before, draft.after, options[start : start + MOST_OPTIONS])
        for start in range(0, len(options), MOST_OPTIONS)
    ]
