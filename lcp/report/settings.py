"""An LCP run's record, under the keys of conf/lcp."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from wordlab.runs.request import Flat, Value
from wordlab.runs.settings import (
    Record,
    TaskSettings,
    backbone_option,
    flatten,
    lightning_settings,
    requested,
    without,
)

_SECTIONS = (
    *("member", "members", "ensemble", "stack", "init_from", "continued", "data"),
    *("backbone", "backbones", "train", "norms", "token_weight", "table4"),
)
# The top-level keys that overrule each member's and view's own.
_OVERRULING = re.compile(r"\.(train\.\w+|backbone(?:\.name|\.revision)?|norms)$")


def _by_config_key(record: Record, request: Flat) -> Flat:
    settings = record["settings"]
    members = _members(settings)
    each: Flat = {}
    for key, need in members.items():
        each |= _member(need["member"], key, request)
    flat = _shared(each) | _whole(settings, request) | each
    for need in members.values():
        if "train" in need["member"]:
            flat |= lightning_settings(need)
    if not _is_part(record, request):
        flat |= _named_by_request(flat, request)
    return flat | _data(record, request)


def _members(settings: Record) -> dict[str, Record]:
    """Each member's run, by the member's key. Of a stack's, that is the first fold."""
    needs = settings["needs"]
    if "stacked" in settings:
        firsts = needs[:: len(needs) // len(settings["stacked"])]
        return {f"stack.members.{name}": need for name, need in zip(settings["stacked"], firsts, strict=True)}
    if "groups" in settings:
        return {f"members.{name}": need for name, need in zip(settings["members"], needs, strict=True)}
    return {"member": settings}


def _member(member: Record, key: str, request: Flat) -> Flat:
    derived = ["lexicons", *["input", "surprisal"] * ("views" in member)]
    kind = member["class"].removesuffix("Member").lower()
    flat: Flat = {key: {"transformer": member.get("input"), "forest": "random_forest"}.get(kind) or kind}
    for path, value in flatten(without(member, "start", *derived), key, request).items():
        if path.endswith(".backbone.name"):
            value = request.get("backbone.name") or value  # the path of a folder, where the record has a hash
            flat[path.removesuffix(".name")] = backbone_option(value)
        flat[path] = value
    if "start" in member:
        flat |= flatten([member["start"]], "init_from", request)
        flat |= flatten(member["train"], "continued", request) if "train" in member else {"train.epochs": 0}
    return flat


def _shared(each: Flat) -> Flat:
    """A top-level key has a value where all the members that have its setting agree."""
    values: dict[str, set[Value]] = defaultdict(set)
    for key, value in each.items():
        if match := _OVERRULING.search(key):
            values[match[1]].add(value)
    return {key: found.pop() for key, found in values.items() if len(found) == 1}


def _whole(settings: Record, request: Flat) -> Flat:
    if "groups" in settings:
        return flatten(settings["groups"], "ensemble", request)
    if "stacked" in settings:
        folds = settings["needs"][0]["data"]["count"]
        return {"stack.folds": folds, "stack.coverage": settings["coverage"], "stack.test": settings["test"]}
    data = settings["data"]
    return {"stack.folds": data["count"], "fold": data["fold"]} if data.get("fold") else {}


def _named_by_request(flat: Flat, request: Flat) -> Flat:
    """The keys that members and weights refer to, as far as this run's took their values."""
    sections = {key.partition(".")[0] for key in flat}
    named: Flat = {
        group: request[group] for group in ("ensemble", "stack") if group in sections and request.get(group)
    }
    if "member" in flat and "init_from" not in flat and (chosen := request.get("member")):
        named["member"] = chosen
        if f"members.{chosen}._target_" in request:  # one of the ensemble's, alone
            named |= {f"members.{chosen}{key[6:]}": flat[key] for key in flat if key.startswith("member.")}
    if "optimizer" in flat and "table4.row" in request:
        named["table4.row"] = request["table4.row"]
    if "ensemble" in sections and "token_weight" in request:
        named["token_weight"] = request["token_weight"]
    names = [value for key, value in flat.items() if key.endswith(".backbone.name")]
    for key, name in requested(request, "backbones").items():
        if key.endswith(".name") and name in names and not request.get("backbone.name"):
            named |= {key: name} | ({"backbones": request["backbones"]} if "backbones" in request else {})
    return named


def _data(record: Record, request: Flat) -> Flat:
    label = record["labels"]["data"]
    is_complex = label.startswith("complex_")
    unused = ["skip_bad_rows", "source", *["subtask"] * (not is_complex)]
    return {"data": "complex" if is_complex else label} | requested(request, "data", *unused)


def _is_part(record: Record, request: Flat) -> bool:
    asks_for_one = not request or request.get("member._target_") or request.get("init_from")
    return record["labels"]["kind"] == "fold" or (record["labels"]["kind"] == "member" and not asks_for_one)


def _validation_data(record: Record) -> Any:
    data: Mapping[str, Any] = next(iter(_members(record["settings"]).values()))["data"]
    if "whole" in data:  # cross-validation, on the training rows too
        return without(data["whole"], "tests")
    return (
        [data["validation"], data["label_range"], data["columns"]]
        if data.get("validation")
        else without(data, "tests")
    )


LCP = TaskSettings(_by_config_key, _SECTIONS, _is_part, _validation_data, "lcp predict FILE")
