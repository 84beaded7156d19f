"""Earlier releases' run records, read as today's."""

from typing import Any

from wordlab.core.inputs import json_hash

# Format 1 knew built-in code by version numbers alone, so which of its files differ cannot be told.
UNKNOWN_FILES = "an earlier WordLab"


def from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    settings = _without_code(record["settings"], [])
    return record | {
        "settings": settings,
        "variant": json_hash(settings)[:16],
        "code": _code(record["settings"]),
    }


def _code(settings: dict[str, Any]) -> dict[str, Any]:
    marks: list[Any] = []
    _without_code(settings | {"needs": []}, marks)
    return {"files": {UNKNOWN_FILES: json_hash(marks)[:16]}, "needs": list(map(_code, settings["needs"]))}


def _without_code(value: Any, marks: list[Any]) -> Any:
    """Move each built-in class's version, and the hashes of each user's class, to `marks`."""
    if isinstance(value, list):
        return [_without_code(item, marks) for item in value]
    if not isinstance(value, dict):
        return value
    value = {key: _without_code(item, marks) for key, item in value.items()}
    if {"class", "version", "source"} <= value.keys() and isinstance(value["source"], list):
        marks.append(value["source"])
        value["source"] = "user"
    elif {"class", "version"} <= value.keys():
        marks.append(value.pop("version"))
    return value
