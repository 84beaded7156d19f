"""The config of the commands that asked for a run, flat. It holds what a run's record cannot: the names of
config groups' options, the paths of files, and the user's own keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from wordlab.core.atomic import read_json, write_json
from wordlab.errors import WordLabError
from wordlab.runs.folder import RunFolder

Value = str | int | float | bool | None
Flat = dict[str, Value]  # by dotted key, such as finetune.epochs


def note_request(folder: RunFolder, config: str, choices: Mapping[str, str]) -> None:
    """A later command adds to an earlier one's keys, so that both sweeps' tables keep a run they share."""
    with suppress(OSError, WordLabError):  # a run that may only be read, or a full disk, still answers
        earlier = _noted(folder)
        if folder.record_file.exists() and (merged := earlier | _parse(config) | dict(choices)) != earlier:
            write_json(_file(folder), merged)


def read_request(folder: RunFolder) -> Flat:
    """Where no command asked for the run itself, this is the config of the one that first needed it."""
    try:
        return _noted(folder) or _parse((folder.path / "config.yaml").read_text(encoding="utf-8"))
    except (OSError, ValueError, yaml.YAMLError):
        return {}


def as_text(value: Any) -> str:
    """As it is typed in an override."""
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _file(folder: RunFolder) -> Path:
    is_redo = RunFolder(folder.path.parent).redo == folder
    return (folder.path.parent if is_redo else folder.path) / "request.json"


def _noted(folder: RunFolder) -> Flat:
    try:
        return dict(read_json(_file(folder)))
    except (OSError, ValueError, TypeError):
        return {}


def _parse(config: str) -> Flat:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast, where it was built
    return dict(_leaves(yaml.load(config, loader) or {}, ""))


def _leaves(node: Any, key: str) -> Iterator[tuple[str, Value]]:
    if isinstance(node, dict):
        for name, inner in node.items():
            yield from _leaves(inner, f"{key}.{name}" if key else str(name))
    else:
        is_plain = isinstance(node, Value) and as_text(node) not in ("inf", "-inf", "nan")  # JSON has none
        yield key, node if is_plain else as_text(node)
