"""LCP runs as variants for the report: members, and the ensembles and groups that they make up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wordlab.report.average import Measure
from wordlab.report.runs import Run
from wordlab.report.variants import Source, Variant, gather, own_settings

PEARSON = Measure("pearson", "pearson_interval")

# The top-level settings of each kind of run. Any other makes a variant of its own.
_OF_MEMBER = ("member", "data", "job")
_OF_ENSEMBLE = ("groups", "members", "job")
_OF_STACK = ("stacked", "coverage", "test", "job")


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
    if "start" in member:
        given = variant.sources[0].run.configured.values
        use = (
            "trained further"
            if "train" in member
            else f"scored on {given.get('data.test') or data_name(variant)}"
        )
        return str(given.get("init_from", "a saved model")), use
    if name := variant.flat.get("member.backbone.name"):
        return name.rpartition("/")[2], member.get("input", "")
    return "local" if "backbone" in member else member["class"].removesuffix("Member"), member.get(
        "input", ""
    )


def members_of(ensemble: Variant) -> dict[str, dict[str, Any]]:
    """The settings of each member, as its own variant has them."""
    needs = _needs(ensemble.sources[0].run.settings)
    return {name: own_settings(needs[name], _OF_MEMBER) for name in ensemble.settings["members"]}


def _sources(run: Run) -> Iterator[Source]:
    settings = run.settings
    if run.labels["kind"] in ("fold", "stack"):  # they train on the validation rows, so they are shown apart
        return
    if "member" in settings:
        yield Source(own_settings(settings, _OF_MEMBER), run, "member", run.code)
        return
    needs = _needs(settings)
    codes = dict(zip(needs, run.code["needs"], strict=True))
    for name, need in needs.items():
        yield Source(own_settings(need, _OF_MEMBER), run, name, codes[name], is_needed=True)

    def combined(groups: Mapping[str, Any], stage: str) -> Source:
        own = [codes[name] for name in sorted(name for weights in groups.values() for name in weights)]
        return Source(_combined(groups, settings), run, stage, run.code | {"needs": own})

    groups = settings["groups"]
    for group, weights in groups.items():
        if len(groups) > 1 and len(weights) > 1:
            yield combined({group: weights}, group)
    yield combined(groups, "ensemble")


def _needs(ensemble: Mapping[str, Any]) -> dict[str, Any]:
    return dict(zip(ensemble["members"], ensemble["needs"], strict=True))


def _combined(groups: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    members = {name: _needs(settings)[name] for weights in groups.values() for name in weights}
    first = next(iter(members.values()))
    return {
        "groups": groups,
        "members": {name: need["member"] for name, need in members.items()},
        "data": first["data"],
        "job": {"ensemble": settings["job"], "member": first["job"]},
    } | _unknown(members, settings, _OF_ENSEMBLE)


def _stacked(settings: Mapping[str, Any]) -> dict[str, Any]:
    names, needs = settings["stacked"], settings["needs"]
    members = dict(zip(names, needs[:: len(needs) // len(names)], strict=True))  # each one's first fold
    data = needs[0]["data"]
    return {
        "members": {name: need["member"] for name, need in members.items()},
        "data": data["whole"],
        "folds": {key: data[key] for key in ("count", "seed")},
        **{key: settings[key] for key in ("coverage", "test", "job")},
    } | _unknown(members, settings, _OF_STACK)


def _unknown(members: Mapping[str, Any], settings: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The other top-level settings of a run and its members: by who has each, unless all members agree."""
    holders: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, own in [*members.items(), ("ensemble", settings)]:
        for key in sorted(own.keys() - {"needs", *(_OF_MEMBER if name in members else known)}):
            holders[key][name] = own[key]
    merged = {}
    for key, values in holders.items():
        first = next(iter(values.values()))
        merged[key] = first if values == dict.fromkeys(members, first) else values
    return own_settings(merged, known=())
