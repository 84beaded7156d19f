"""JUST-BLUE's recipe as runs: each member's training, and the ensemble of their finished runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lcp.blend import ENSEMBLE, Blend, Groups, describe_model, member_names
from lcp.datamodule import NO_TRAINING_FILE, RatedWords
from lcp.members.base import Member, complexities
from lcp.members.continued import ContinuedMember
from lcp.results import GRADING, Rows, prediction_rows
from wordlab.core import ranks
from wordlab.errors import WordLabError
from wordlab.models.saving import class_name, read_trained_on, write_trained_on
from wordlab.runs.context import RunContext
from wordlab.runs.folder import RunFolder
from wordlab.runs.job import Cost, Job, Label, Result
from wordlab.runs.results import conclude
from wordlab.training.settings import Parts

MEMBER = "member"  # the one model of a member's run
LABELS = ("kind", "data", "model", "input", "weights", "learning_rate", "epochs", "batch_size", "max_length")
NO_LABEL = "-"


@dataclass(frozen=True)
class EnsembleJob(Job):
    members: Mapping[str, "MemberJob"]  # all on the same data
    groups: Groups
    seed: int
    parts: Parts = field(default_factory=Parts)

    task = "lcp"

    def run(self, context: RunContext) -> Result:
        """The paper's section 3.3."""
        # Take BERT and RoBERTa as `MemberJob.run`, below, has fitted each on the token and on the sentence.
        # They are runs of their own, so that ensembles share them.
        runs = dict(zip(self.members, context.needs, strict=True))
        predictions: dict[str, dict[str, Rows]] = {
            name: {split: run.read_predictions(MEMBER, split) for split in run.metrics()["stages"][MEMBER]}
            for name, run in runs.items()
        }

        # Weigh each backbone's two members, and take the backbones' mean. A group of one is its member.
        blends = {group: {group: weights} for group, weights in self.groups.items() if len(weights) > 1}
        for name, groups in (blends | {ENSEMBLE: self.groups}).items():
            members = [predictions[member] for member in member_names(groups)]
            predictions[name] = {
                split: _blended(Blend.of(groups), [member[split] for member in members])
                for split in members[0]
            }

        # Save, and measure each member, each pair and the whole.
        save_ensemble(
            context, self.name(), self.groups, {name: job.member for name, job in self.members.items()}, runs
        )
        trained = {
            name: {"run": run.path.name, "labels": self.members[name].labels(), **run.metrics()["details"]}
            for name, run in runs.items()
        }
        return conclude(context, GRADING, predictions, {"groups": self.groups, "members": trained})

    def needs(self) -> Sequence[Job]:
        return list(self.members.values())

    def settings(self) -> dict[str, Any]:
        return {"groups": self.groups, "members": list(self.members)}

    def name(self) -> str:
        labels = self.labels()
        return f"{ENSEMBLE}-{labels['model']}-{labels['weights']}-{labels['data']}"

    def labels(self) -> dict[str, Label]:
        weights = _joined(
            [":".join(f"{weight:g}" for weight in group.values()) for group in self.groups.values()]
        )
        return joined_labels(self.needs()) | {"kind": ENSEMBLE, "weights": weights}

    def check(self) -> Cost:
        return Cost()  # its models are links to its members'


@dataclass(frozen=True)
class MemberJob(Job):
    member: Member
    data: RatedWords
    seed: int
    parts: Parts = field(default_factory=Parts)

    task = "lcp"

    def run(self, context: RunContext) -> Result:
        details = self._fit(context)
        # Scoring what was saved, not what is in memory, makes these the figures of the model that users get.
        predict = self.member.load(context.folder.models / MEMBER, context.runtime)
        rows = {
            name: prediction_rows(items, complexities(predict, items))
            for name, items in context.evaluated(self.data.splits).items()
        }
        return conclude(context, GRADING, {MEMBER: rows}, details)

    def settings(self) -> dict[str, Any]:
        parts = self.parts.settings if self.member.uses_trainer else {}
        return {"member": self.member, "data": self.data, **parts}

    def name(self) -> str:
        labels = self.labels()
        return "-".join(str(labels[key]) for key in ("model", "input", "data") if labels[key] != NO_LABEL)

    def labels(self) -> dict[str, Label]:
        known: dict[str, Label] = {**self.member.labels(), "kind": MEMBER, "data": self.data.label}
        return {key: known.get(key, NO_LABEL) for key in LABELS}

    def check(self) -> Cost:
        if not self.data.splits.train:  # reading finds what else is wrong with the files
            raise WordLabError(NO_TRAINING_FILE)
        return self.member.check(self.data)

    def _fit(self, context: RunContext) -> dict[str, Any]:
        folder = context.folder.models / MEMBER
        ranks.on_first(lambda: folder.mkdir(parents=True))
        fit = partial(self.member.fit, self.data, context, folder)
        training = fit() if self.member.distributed else ranks.on_first(fit)
        ranks.on_first(
            lambda: write_trained_on(folder, read_trained_on(folder) | self.data.training_hashes())
        )
        save_ensemble(context, self.name(), {MEMBER: {MEMBER: 1.0}}, {MEMBER: self.member}, {})
        return {"data": dict(self.data.splits.details), "training": dict(training or {})} | self._leak()

    def _leak(self) -> dict[str, int]:
        if not isinstance(self.member, ContinuedMember):
            return {}
        scored = [item for items in self.data.splits.evaluated.values() for item in items]
        return {"leaked": len(self.data.seen(self.member.start.trained_on, scored))}


def save_ensemble(
    context: RunContext,
    name: str,
    weights: Groups | Blend,
    members: Mapping[str, Member],
    runs: Mapping[str, RunFolder],
) -> None:
    """Take over the members' `runs`, and describe how their predictions are blended."""
    for member, run in runs.items():
        context.adopt_stage(run, MEMBER, member)
    classes = {key: class_name(type(member)) for key, member in members.items()}
    ranks.on_first(lambda: describe_model(context.folder.models, name, weights, classes))


def _blended(blend: Blend, members: Sequence[Rows]) -> Rows:
    blended = blend(np.array([[row["prediction"] for row in rows] for rows in members]).T)[:, 0]
    return [{**row, "prediction": value} for row, value in zip(members[0], blended.tolist(), strict=True)]


def joined_labels(jobs: Sequence[Job]) -> dict[str, Label]:
    """Where the jobs differ, a label joins their values with +."""
    each = [job.labels() for job in jobs]
    return {key: _joined([labels[key] for labels in each]) for key in LABELS}


def _joined(values: Sequence[Label]) -> Label:
    distinct = [value for value in dict.fromkeys(values) if value != NO_LABEL] or [NO_LABEL]
    return distinct[0] if len(distinct) == 1 else "+".join(map(str, distinct))
