"""BERTOEIC's LightningModule, for any head."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torchmetrics.functional.classification import multiclass_accuracy

from toeic.heads import Head
from toeic.question import MOST_OPTIONS, Question
from toeic.wrong_keys import key_likelihood
from wordlab.core.checks import Share, check_settings, one_of
from wordlab.models.backbone import Backbone
from wordlab.models.saving import ModelSource, SavedModel, model_source
from wordlab.runs.folder import find_model
from wordlab.training.module import TaskModule

# A new head first learns which options are usually right, which is worth about 40% with four of them. It has
# begun to read the question once it is this far from chance to a full score: 50%.
_PLATEAU_GAIN = 1 / 3


class ToeicModule(TaskModule[Question]):
    """Scores each option of a question, and logs `accuracy`."""

    monitors = ("accuracy", "loss")
    model: Head

    def __init__(
        self,
        backbone: str | Path | Backbone = "FacebookAI/roberta-base",
        head: str | Callable[..., Head] = "mask",
        learning_rate: float = 2e-5,
        weight_decay: float = 0.01,
        warmup: float = 0.06,
        optimizer: Callable[..., Any] | None = None,
        scheduler: Callable[..., Any] | None = None,
        wrong_keys: Share = 0.0,
        init_from: str | Path | ModelSource | None = None,
        **head_settings: Any,
    ) -> None:
        """`head` is pair (the paper's), filled, mask, causal, or a class.

        `wrong_keys` is the share of the keys that the loss takes to be drawn at random. `init_from` is a run
        or a saved model, in place of `backbone` and `head`.
        """
        check_settings(ToeicModule, locals())
        if isinstance(head, str) and ":" not in head:  # with a colon, it is a checkpoint's name for a class
            one_of("pair", "filled", "mask", "causal").require("head", head)
            head = (
                f"toeic.heads:{head.title()}Head"  # by name, so that a run does not follow every head's code
            )
        if isinstance(init_from, str | Path):
            init_from = SavedModel(find_model(init_from, "toeic"))
        source = model_source(backbone, head, head_settings, init_from)
        super().__init__(source, learning_rate, weight_decay, warmup, optimizer, scheduler)
        self.wrong_keys = wrong_keys
        self._inherited = set(self.model.trained_on)

    def loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        """From [questions, options] scores and each right option's index."""
        if not self.wrong_keys:
            return cross_entropy(scores, answers)  # equation 4
        # A key that the model finds absurd is put down to chance, and gives almost no gradient.
        of_keys = (-cross_entropy(scores, answers, reduction="none")).exp()
        return -key_likelihood(of_keys, _option_counts(scores), self.wrong_keys).log().mean()

    def batch_loss(self, scores: Tensor, answers: Tensor) -> Tensor:
        """A head gives -inf where there is no option. A subclass's loss, say a smoothed one, sees none."""
        if type(self).loss is ToeicModule.loss:  # it needs no sorting, for which the host waits for a GPU
            return self.loss(scores, answers)
        counts = _option_counts(scores)
        alike = {count: counts == count for count in counts.unique().tolist()}
        sums = [
            self.loss(scores[own, :count], answers[own]).mean() * own.sum() for count, own in alike.items()
        ]
        return torch.stack(sums).sum() / len(answers)

    def measures(self, scores: Tensor, answers: Tensor) -> dict[str, Tensor]:
        accuracy = multiclass_accuracy(scores.argmax(1), answers, MOST_OPTIONS, average="micro")
        chance = (1 / _option_counts(scores)).mean()
        is_low = bool(accuracy < chance + _PLATEAU_GAIN * (1 - chance))
        self.on_plateau = is_low and not self.model.works_untrained
        return {"accuracy": accuracy}

    def predictions(self, scores: Tensor) -> Tensor:
        """[questions, 5] probabilities, with 0 where there is no option."""
        return (scores / self.model.temperature).softmax(dim=1)  # equation 3

    def targets(self, records: Sequence[Question]) -> Tensor:
        return torch.tensor([-1 if question.answer is None else question.answer for question in records])

    def setup(self, stage: str) -> None:
        super().setup(stage)
        require_unseen = getattr(self.trainer.datamodule, "require_unseen", None)  # type: ignore[attr-defined]
        if require_unseen and self._inherited and stage != "predict":
            require_unseen(self._inherited)


def _option_counts(scores: Tensor) -> Tensor:
    return (~scores.isneginf()).sum(dim=1)
