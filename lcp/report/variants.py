"""LCP runs as variants for the report: members, and the ensembles and groups that they make up."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wordlab.report.average import Measure
from wordlab.report.runs import Run
from wordlab.report.variants import Source, Variant, gather

PEARSON = Measure("pearson", "pearson_interval")


def variants(runs: Sequence[Run]) -> tuple[list[Variant], list[Variant]]:
    """The members, and the ensembles. A group is an ensemble too, and the same one whichever run holds it."""
    found = gather(source for run in runs for source in _sources(run))
    members = [variant for variant in found if "member" in variant.settings]
    return members, [variant for variant in found if variant not in members]


def stacks(runs: Sequence[Run]) -> list[Variant]:
    return gather(
        Source(_stacked(run.settings), run, "ensemble", run.code)
        for run in runs
        if run.labels["kind"] == "stack"
    )


def data_name(variant: Variant) -> str:
    return variant.settings["data"]["name"]


def member_labels(variant: Variant) -> tuple[str, str]:
    """A member's model and input, also where only an ensemble's run holds it."""
    member = variant.settings["member"]
    if name := variant.flat.get("member.backbone.name"):
        return name.rpartition("/")[2], member.get("input", "")
    return "local" if "backbone" in member else member["class"].removesuffix("Member"), member.get(
        "input", ""
    )


def _sources(run: Run) -> Iterator[Source]:
    settings = run.settings
    if run.labels["kind"] in ("fold", "stack"):  # they train on the validation rows, so they are shown apart
        return
    if "member" in settings:
        yield Source(_alone(settings), run, "member", run.code)
        return
    needs = dict(zip(settings["members"], settings["needs"], strict=True))
    codes = dict(zip(needs, run.code["needs"], strict=True))
    for name, need in needs.items():
        yield Source(_alone(need), run, name, codes[name], is_needed=True)

    def combined(groups: Mapping[str, Any], stage: str) -> Source:
        own = [codes[name] for name in sorted(name for weights in groups.values() for name in weights)]
        return Source(_combined(groups, needs, settings["job"]), run, stage, run.code | {"needs": own})

    groups = settings["groups"]
    for group, weights in groups.items():
        if len(groups) > 1 and len(weights) > 1:
            yield combined({group: weights}, group)
    yield combined(groups, "ensemble")


def _alone(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: settings[key] for key in ("member", "data", "job")}


def _combined(groups: Mapping[str, Any], needs: Mapping[str, Any], job: Any) -> dict[str, Any]:
    members = {name: needs[name] for weights in groups.values() for name in weights}
    first = next(iter(members.values()))
    return {
        "groups": groups,
        "members": {name: need["member"] for name, need in members.items()},
        "data": first["data"],
        "job": {"ensemble": job, "member": first["job"]},
    }


def _stacked(settings: Mapping[str, Any]) -> dict[str, Any]:
    names, needs = settings["stacked"], settings["needs"]
    firsts = needs[:: len(needs) // len(names)]  # each member's first fold
    data = firsts[0]["data"]
    return {
        "members": {name: need["member"] for name, need in zip(names, firsts, strict=True)},
        "data": data["whole"],
        "folds": {key: data[key] for key in ("count", "seed")},
        **{key: settings[key] for key in ("coverage", "test", "job")},
    }
