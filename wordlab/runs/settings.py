"""A run's settings as a user knows them: flat, under their config keys, with the values that took effect.

The values come from the run's record, which holds all that shaped it and nothing else. Its request adds only
what the record has no words for.
"""

import functools
import pkgutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from wordlab.core.inputs import json_hash
from wordlab.io.presets import preset
from wordlab.runs.folder import RunFolder
from wordlab.runs.request import Flat, Value, as_text, read_request

Record = Mapping[str, Any]

LIGHTNING_PARTS = ("optimizer", "scheduler", "trainer", "callbacks", "module")
_COMMON_SECTIONS = {
    *LIGHTNING_PARTS,
    *("seed", "output_dir", "force", "accept_old_code", "dry_run", "build_job", "logger"),
}
_TASKS = {"toeic": "toeic.report.settings:TOEIC", "lcp": "lcp.report.settings:LCP"}


@dataclass(frozen=True)
class TaskSettings:
    """How a task reads its runs' records. It is no part of a job, whose code names its runs."""

    by_config_key: Callable[[Record, Flat], Flat]  # given a record and its request
    sections: Collection[str] = ()  # the top-level keys that this covers; any other is the user's own
    # Whether the run is there only because another needs it.
    is_part: Callable[[Record, Flat], bool] = lambda record, request: False
    # Equal for runs whose validation scores can be ranked.
    validation_data: Callable[[Record], Any] = lambda record: None
    tool: str = ""  # the command that takes a run as its --model


def task_settings(task: str) -> TaskSettings:
    if task in _TASKS:
        return pkgutil.resolve_name(_TASKS[task])
    return TaskSettings(lambda record, request: flatten(without(record["settings"], "job", "needs"), "", {}))


@dataclass(frozen=True)
class RunSettings:
    values: Flat
    is_part: bool  # a shared first stage, an ensemble's member or a fold that no command asked for itself


def settings_of_run(folder: RunFolder, record: Record | None = None) -> RunSettings:
    record, request = record or folder.record(), read_request(folder)
    task = task_settings(record["task"])
    values, is_part = task.by_config_key(record, request), task.is_part(record, request)
    # Whether another command's own keys had a say in a part cannot be told.
    for key, value in () if is_part else request.items():
        group, _, package = key.partition("@")
        if package:
            is_setting = any(other.startswith(f"{package}.") for other in values)
        else:
            is_setting = (section := group.partition(".")[0]) not in _COMMON_SECTIONS
            is_setting &= section not in task.sections
        if is_setting:
            values.setdefault(key, value)
    return RunSettings({"task": record["task"], **values, "seed": record["seed"]}, is_part)


def flatten(recorded: Any, key: str, request: Flat) -> Flat:
    """A part of a record, below `key`. A file goes by its path in the request, or else by its hash."""
    if isinstance(recorded, dict) and "sha256" not in recorded:
        # Of a built-in class, the option of its config group says enough.
        is_named = recorded.get("source") == "user" or "." in str(recorded.get("class", ""))
        flat: Flat = {f"{key}._target_": recorded["class"]} if is_named and "class" in recorded else {}
        for name, inner in without(recorded, "class", *["source"] * is_named).items():
            flat |= flatten(inner, f"{key}.{name}" if key else name, request)
        return flat
    if isinstance(recorded, dict):
        return {key: recorded.get("text") or request.get(key) or recorded["sha256"][:8]}
    if isinstance(recorded, list) and any(isinstance(one, dict) for one in recorded):
        return {key: request.get(key) or json_hash(recorded)[:8]}
    return {key: as_text(recorded) if isinstance(recorded, list) else recorded}


def backbone_settings(recorded: Record, key: str, request: Flat) -> Flat:
    flat = flatten(recorded, key, request)
    return {key: backbone_option(flat[f"{key}.name"]), **flat}


def backbone_option(name: Value) -> Value:
    return option("common/backbone", "name", name) or name


def lightning_settings(settings: Record) -> Flat:
    """Of a run that trains. Its record leaves out the parts that are the default."""
    flat = flatten({key: settings[key] for key in LIGHTNING_PARTS if key in settings}, "", {})
    for group, default in {"optimizer": "adamw", "scheduler": "linear"}.items():
        target = flat.pop(f"{group}._target_", None)
        flat[group] = (option(f"common/{group}", "_target_", target) or target) if target else default
    return flat


def requested(request: Flat, section: str, *apart_from: str) -> Flat:
    """A section as it was typed, without the keys that end in one of `apart_from`."""
    ends = ("_target_", "_partial_", *apart_from)
    return {
        key: value
        for key, value in request.items()
        if key.startswith(f"{section}.") and key.rpartition(".")[2] not in ends
    }


@functools.cache
def option(group: str, key: str, value: Value) -> str | None:
    """The shipped option of a config group that sets `key` to `value`."""
    names = sorted(
        file.name.removesuffix(".yaml") for file in files("wordlab_conf").joinpath(group).iterdir()
    )
    return next(
        (name for name in names if as_text(preset(f"{group}/{name}").settings.get(key)) == value), None
    )


def without(settings: Record, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in keys}
