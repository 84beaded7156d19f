"""A stack's runs: each member without each fold, each member on all the rows, and the stack over them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from tabulate import tabulate

from lcp.blend import ENSEMBLE
from lcp.item import Item
from lcp.members.base import Member, complexities
from lcp.metrics import evaluate, evaluate_closely, pearson_by_subtask
from lcp.recipe import MEMBER, MemberJob, joined_labels, save_ensemble
from lcp.regression.conformal import KINDS, conformal_rank, kinds_of
from lcp.results import GRADING, Rows, cell, prediction_rows
from lcp.saved import StoredModel
from lcp.stack.fitting import OutOfFold, cross_fit, fit_blend
from lcp.stack.folds import FoldData, Folds
from wordlab.core.checks import Checked, Flag, number
from wordlab.errors import WordLabError
from wordlab.runs.context import RunContext
from wordlab.runs.folder import RunFolder
from wordlab.runs.job import Cost, Job, Label, Result
from wordlab.runs.results import conclude
from wordlab.training.settings import Parts

STACK, FOLD = "stack", "fold"
BARE = "ensemble_bare"  # the model that is given the targets without their sentences
_VIEWS = ("held_out", "held_out_bare")


@dataclass(frozen=True)
class FoldJob(MemberJob):
    """It has no score: one fold's would not compare with another run's."""

    data: FoldData

    def name(self) -> str:
        held_out = self.data.held_out
        return f"{super().name()}-" + (f"fold{held_out}of{self.data.folds.count}" if held_out else "all")

    def labels(self) -> dict[str, Label]:
        return super().labels() | {"kind": FOLD}

    def run(self, context: RunContext) -> Result:
        details = self._fit(context)
        models: dict[str, dict[str, Any]] = {}
        if self.data.held_out:
            items = self.data.folds.select(self.data.folds.numbers == self.data.held_out)
            predict = self.member.load(context.folder.models / MEMBER, context.runtime)
            for view, asked in zip(_VIEWS, (items, [item.bare() for item in items]), strict=True):
                rows = prediction_rows(asked, complexities(predict, asked))
                context.write_predictions(MEMBER, view, rows)
                models.setdefault(MEMBER, {})[view] = evaluate(rows)
        return Result(None, models, {}, "", details=details)


@dataclass(frozen=True)
class StackJob(Job, Checked):
    members: Mapping[str, Member]
    folds: Folds
    coverage: Annotated[float, number("between 0 and 1", lambda share: 0 < share < 1), "stack.coverage"]
    test: Annotated[Flag, "stack.test"]  # whether to score the test sets
    seed: int
    parts: Parts = field(default_factory=Parts)

    task = "lcp"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.members:
            raise WordLabError("The stack has no members. Add one, as in +member@stack.members.trees=trees.")
        for name in self.members:
            if name in (ENSEMBLE, BARE) or not re.fullmatch(r"\w+", name):
                raise WordLabError(
                    f"'{name}' cannot name a member: use a new name, of letters, digits and _."
                )

    def settings(self) -> dict[str, Any]:
        return {"stacked": list(self.members), "coverage": self.coverage, "test": self.test}

    def name(self) -> str:
        return f"{STACK}-{'+'.join(self.members)[:80]}-{self.folds.data.label}"

    def labels(self) -> dict[str, Label]:
        return joined_labels(self.needs()) | {"kind": STACK, "weights": "fitted"}

    def needs(self) -> Sequence[Job]:
        return [job for jobs in self._jobs.values() for job in jobs]

    @cached_property
    def _jobs(self) -> dict[str, list[FoldJob]]:
        """Each member's folds, and last its run on all the rows."""
        datasets = [FoldData(self.folds, fold) for fold in [*range(1, self.folds.count + 1), None]]
        return {
            name: [FoldJob(member, data, self.seed, self.parts) for data in datasets]
            for name, member in self.members.items()
        }

    def check(self) -> Cost:
        # Each row is seen twice, with its sentence and bare.
        fewest = 2 * (len(self.folds.items) - np.bincount(self.folds.numbers).max())
        conformal_rank(int(fewest), self.coverage)
        return Cost()

    def run(self, context: RunContext) -> Result:
        needs = iter(context.needs)
        runs = {name: [next(needs) for _ in jobs] for name, jobs in self._jobs.items()}
        seen = self._out_of_fold(runs)
        stack = fit_blend(seen, self.coverage)
        save_ensemble(
            context, self.name(), stack, self.members, {name: own[-1] for name, own in runs.items()}
        )

        items = self.folds.items
        splits = {"validation": self._by_model(items, seen.predictions, cross_fit(seen, self.coverage))}
        if self.test:
            model = StoredModel(context.folder.models).open(context.runtime)
            for split, tested in self.folds.data.splits.tests.items():
                asked = _and_bare(tested)
                predictions = model.ask_members(asked)
                splits[split] = self._by_model(tested, predictions, model.blend(predictions, kinds_of(asked)))
        models = {model: {split: splits[split][model] for split in splits} for model in splits["validation"]}

        weights = {
            name: dict(zip(KINDS, column.tolist(), strict=True))
            for name, column in zip(self.members, stack.weights.T, strict=True)
        }
        ablation = self._ablation(seen)
        details = {
            "weights": weights,
            "ablation": ablation,
            "members": {name: [run.path.name for run in own] for name, own in runs.items()},
            "data": dict(self.folds.data.splits.details),
        }
        result = conclude(context, replace(GRADING, measure=evaluate_closely), models, details)
        return replace(result, summary=f"{result.summary}\n\n{_members_table(weights, ablation)}")

    def _out_of_fold(self, runs: Mapping[str, Sequence[RunFolder]]) -> OutOfFold:
        items, numbers = self.folds.items, self.folds.numbers
        predictions = np.empty((len(_VIEWS), len(items), len(runs)))
        for member, (*folds, _) in enumerate(runs.values()):
            for fold, run in enumerate(folds, 1):
                for view, name in zip(predictions, _VIEWS, strict=True):
                    view[numbers == fold, member] = [
                        row["prediction"] for row in run.read_predictions(MEMBER, name)
                    ]
        asked = _and_bare(items)
        labels = np.array([item.complexity for item in asked])
        return OutOfFold(np.concatenate(predictions), labels, kinds_of(asked), np.tile(numbers, len(_VIEWS)))

    def _by_model(
        self, items: Sequence[Item], predictions: np.ndarray, estimates: np.ndarray
    ) -> dict[str, Rows]:
        """The arrays have a row for each item, and then one for each item made bare."""
        models = {
            name: prediction_rows(items, column)
            for name, column in zip(self.members, predictions[: len(items)].T, strict=True)
        }
        for model, own in ((BARE, estimates[len(items) :]), (ENSEMBLE, estimates[: len(items)])):
            models[model] = prediction_rows(items, own)
        return models

    def _ablation(self, seen: OutOfFold) -> dict[str, dict[str, float | None]]:
        """The cross-validated Pearson of the stack when it is fitted without each member."""
        items, ablation = self.folds.items, {}
        for place, name in enumerate(self.members if len(self.members) > 1 else ()):
            predictions = cross_fit(seen.without(place), self.coverage)[: len(items), 0]
            ablation[name] = pearson_by_subtask(prediction_rows(items, predictions))
        return ablation


def _and_bare(items: Sequence[Item]) -> list[Item]:
    return [*items, *(item.bare() for item in items)]


def _members_table(weights: Mapping[str, Mapping[str, float]], ablation: Mapping[str, Any]) -> str:
    rows = [
        {"member": name}
        | {f"weight\n{kind}": f"{weight:.2f}" for kind, weight in own.items()}
        | {f"Pearson without it\n{subtask}": cell(value) for subtask, value in ablation.get(name, {}).items()}
        for name, own in weights.items()
    ]
    return tabulate(rows, "keys", disable_numparse=True)
