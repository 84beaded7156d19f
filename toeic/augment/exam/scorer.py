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

_DRAFTS_AT_ONCE = {"cpu": 20, "cuda": 250}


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

        return MaskHead(self._backbone, length_bonus=0.0).to(best_device()).eval()

    def _score(self, drafts: Sequence[Draft]) -> np.ndarray:
        # Not `scoring.score`: its other batches round differently in bf16, which changes a seed's questions.
        import torch
        from lightning_utilities.core.apply_func import apply_to_collection

        from wordlab.models.examples import Examples
        from wordlab.models.hardware import has_native_bf16

        head, device = self._head, self._head.temperature.device
        step, scores = _DRAFTS_AT_ONCE[device.type], []
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=has_native_bf16(device)):
            for start in range(0, len(drafts), step):
                questions = [one for draft in drafts[start : start + step] for one in _as_questions(draft)]
                examples = Examples.encode(head, questions)
                batch = head.collate([examples[index] for index in range(len(questions))])
                grid = head(apply_to_collection(batch, torch.Tensor, torch.Tensor.to, device)).cpu().numpy()
                scores += [row[: len(one.options)] for row, one in zip(grid, questions, strict=True)]
        return np.concatenate(scores)


def _as_questions(draft: Draft) -> list[Question]:
    """A head takes only so many options at once. In one batch, the questions still share their passes."""
    options = (draft.answer, *draft.rivals)
    return [
        Question(draft.answer, draft.before, draft.after, options[start : start + MOST_OPTIONS])
        for start in range(0, len(options), MOST_OPTIONS)
    ]
