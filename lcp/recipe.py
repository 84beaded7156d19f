"""The two kinds of run: one member's training, and an ensemble of members' finished runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lcp.datamodule import RatedWords
from lcp.ensemble import ENSEMBLE, Ensemble, Groups
from lcp.members.base import Member, complexities
from lcp.metrics import column
from lcp.results import Rows, prediction_rows, record
from lcp.saved import describe_model
from wordlab.core import ranks
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Job, Label, Result

MEMBER = "member"  # the one stage of a member's run
LABELS = ("kind", "data", "model", "input", "weights", "learning_rate", "epochs", "batch_size", "max_length")
_NO_LABEL = "-"


@dataclass(frozen=True)
class MemberJob(Job):
    member: Member
    data: RatedWords
    seed: int

    task = "lcp"

    def settings(self) -> dict[str, Any]:
        return {"member": self.member, "data": self.data}

    def name(self) -> str:
        labels = self.labels()
        return "-".join(str(labels[key]) for key in ("model", "input", "data") if labels[key] != _NO_LABEL)

    def labels(self) -> dict[str, Label]:
        known: dict[str, Label] = {**self.member.labels(), "kind": MEMBER, "data": self.data.label}
        return {key: known.get(key, _NO_LABEL) for key in LABELS}

    def check(self) -> Cost:
        _ = self.data.splits  # reading finds what is wrong with the files
        return self.member.check(self.data)

    def run(self, context: RunContext) -> Result:
        details = self._fit(context)
        # Scoring what was saved, not what is in memory, makes these the figures of the model that users get.
        predict = self.member.load(context.folder.models / MEMBER, context.runtime)
        rows = {
            name: prediction_rows(items, complexities(predict, items))
            for name, items in self.data.splits.evaluated.items()
        }
        return record(context, {MEMBER: rows}, details)

    def _fit(self, context: RunContext) -> dict[str, Any]:
        folder = context.folder.models / MEMBER
        ranks.on_first(lambda: folder.mkdir(parents=True))
        fit = partial(self.member.fit, self.data, context, folder)
        training = fit() if self.member.distributed else ranks.on_first(fit)
        describe_model(context.folder.models, self.name(), {MEMBER: {MEMBER: 1.0}}, {MEMBER: self.member})
        return {"data": dict(self.data.splits.details), "training": dict(training or {})}


@dataclass(frozen=True)
class EnsembleJob(Job):
    members: Mapping[str, MemberJob]  # all on the same data
    groups: Groups
    seed: int

    task = "lcp"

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

    def needs(self) -> Sequence[Job]:
        return list(self.members.values())

    def check(self) -> Cost:
        return Cost()  # its models are links to its members'

    def run(self, context: RunContext) -> Result:
        runs = dict(zip(self.members, context.needs, strict=True))
        stages: dict[str, dict[str, Rows]] = {}
        for name, run in runs.items():
            context.adopt(run.models / MEMBER, context.folder.models / name)
            context.adopt(run.tensorboard / MEMBER, context.folder.tensorboard / name)
            stages[name] = {
                split: run.read_predictions(MEMBER, split) for split in run.metrics()["stages"][MEMBER]
            }
        kinds = {name: job.member for name, job in self.members.items()}
        describe_model(context.folder.models, self.name(), self.groups, kinds)

        # A group of one would only repeat its member.
        reported = [*(group for group, weights in self.groups.items() if len(weights) > 1), ENSEMBLE]
        for split, rows in next(iter(stages.values())).items():
            averages = Ensemble(self.groups)(
                {name: column(stages[name][split], "prediction") for name in runs}
            )
            for stage in reported:
                pairs = zip(rows, averages[stage].tolist(), strict=True)
                stages.setdefault(stage, {})[split] = [{**row, "prediction": value} for row, value in pairs]
        members = {
            name: {"run": run.path.name, "labels": self.members[name].labels(), **run.metrics()["details"]}
            for name, run in runs.items()
        }
        return record(context, stages, {"groups": self.groups, "members": members})


def joined_labels(jobs: Sequence[Job]) -> dict[str, Label]:
    """Where the jobs differ, a label joins their values with +."""
    each = [job.labels() for job in jobs]
    return {key: _joined([labels[key] for labels in each]) for key in LABELS}


def _joined(values: Sequence[Label]) -> Label:
    distinct = [value for value in dict.fromkeys(values) if value != _NO_LABEL] or [_NO_LABEL]
    return distinct[0] if len(distinct) == 1 else "+".join(map(str, distinct))
