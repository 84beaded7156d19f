"""A run whose model is a cascade's judge. It is fine-tuned on close calls alone."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, cast

import numpy as np

from toeic.cascade.close_calls import Scores, close_calls
from toeic.cascade.judge import Judge
from toeic.cascade.panel import Panel
from toeic.cascade.saved import save_cascade
from toeic.evaluation.solution import Solution, solutions_from
from toeic.heads import Head
from toeic.heads.likelihood import LikelihoodHead
from toeic.question import Question
from toeic.recipe import ToeicJob
from wordlab.core import ranks
from wordlab.core.cache import cached
from wordlab.core.checks import Positive
from wordlab.errors import WordLabError
from wordlab.models.saving import ModelSource
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.datamodule import Subset, TaskDataModule
from wordlab.training.splits import Splits


@dataclass(frozen=True, kw_only=True)
class CascadeJob(ToeicJob):
    first: ModelSource
    others: Sequence[ModelSource]  # judges beside the run's own model
    margin: Annotated[Positive, "cascade.margin"]

    def __post_init__(self) -> None:
        super().__post_init__()
        for model in (self.first, *self.others):
            if not issubclass(cast(type, model.factory.func), LikelihoodHead):
                raise WordLabError("A cascade's other models are not trained: give them head mask or causal.")

    def settings(self) -> dict[str, Any]:
        cascade = {"first": self.first, "others": self.others, "margin": self.margin}
        return super().settings() | {"cascade": cascade}

    def labels(self) -> dict[str, Label]:
        labels = super().labels()
        return labels | {"head": f"{labels['head']} cascade"}

    def check(self) -> Cost:
        """The steps are an upper limit, since the close calls are not known yet."""
        for model in (self.first, *self.others):
            model.check()
        parameters = sum(model.backbone.count_parameters() for model in (self.first, *self.others))
        cost = super().check()
        return replace(cost, kept_bytes=cost.kept_bytes + 4 * parameters)

    def finetuning_data(self, context: RunContext) -> TaskDataModule[Question]:
        first, splits = _Remembering(self.first, context, abstains=False), self.data.splits
        parts = []
        for name, questions in {"training": splits.train, "validation": splits.validation}.items():
            calls = close_calls(questions, first.scores(questions), self.margin)
            parts.append([call.question for call in calls if call.question.answer is not None])
            if not parts[-1]:
                raise WordLabError(f"No {name} question is a close call. Raise cascade.margin.")
        return Subset(self.data, Splits(parts[0], parts[1], {}))

    def solve_and_save(
        self, stage: str, head: Head, scored: dict[str, Any], details: dict[str, Any], context: RunContext
    ) -> dict[str, list[Solution]]:
        first = _Remembering(self.first, context, abstains=False)
        judges = [
            Judge(lambda: head, context.runtime.bf16),
            *(_Remembering(one, context) for one in self.others),
        ]
        panel, solved, counts = Panel(judges, self.margin, weights=()), {}, {}
        for split, questions in context.evaluated(self.data.splits).items():
            scores = first.scores(questions)
            calls = close_calls(questions, scores, self.margin)
            evidence, counts[split] = panel.evidence(scores, calls), len(calls)
            if split == "validation":
                panel = panel.fitted(calls, evidence)
            solved[split] = solutions_from(questions, panel.decide(scores, calls, evidence), temperature=1)
        details["cascade"] = {"weights": panel.weights, "close_calls": counts}
        ranks.on_first(lambda: save_cascade(first.load(), panel, context.folder.models / stage))
        return solved


class _Remembering(Judge):
    """An untrained judge, whose scores serve every run that asks it the same questions."""

    def __init__(self, model: ModelSource, context: RunContext, abstains: bool = True) -> None:
        super().__init__(lambda: cast(Head, context.load_model(model)), context.runtime.bf16, abstains)
        self._key = [model, context.runtime.bf16]

    def scores(self, questions: Sequence[Question]) -> Scores:
        compute = functools.partial(super().scores, questions)
        if ranks.count() > 1:  # they score together, and only one could hold the cache's lock
            return compute()
        folder = cached("scores", [self._key, questions], lambda new: np.save(new / "scores.npy", compute()))
        return np.load(folder / "scores.npy")
