"""Refusing a config's keys that no setting defines. Hydra itself takes any key that is added with +."""

import dataclasses
import inspect
import os
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from omegaconf import DictConfig, OmegaConf

from wordlab.errors import WordLabError
from wordlab.launch.config import target_of
from wordlab.training.settings import Runtime

# A key, or "*" for any, and what lies below it: more keys, a dataclass's fields, or None for anything.
# A node with a `_target_` has that target's arguments.
Keys = Mapping[str, Any]

COMMON_KEYS: Keys = {
    **dict.fromkeys(["seed", "output_dir", "force", "accept_old_code", "dry_run", "hydra", "build_job"]),
    **dict.fromkeys(["module", "optimizer", "scheduler", "callbacks", "logger"]),
    "trainer": Runtime,
}

# Set for a sweep's job. Its config has been checked, and no longer shows which keys others referred to.
KEYS_CHECKED = "WORDLAB_KEYS_CHECKED"

_HYDRAS_OWN = dict.fromkeys(["_target_", "_partial_", "_convert_", "_recursive_", "_args_"])
_SUGGESTED = 3


def refuse_unknown_keys(config: DictConfig, keys: Keys) -> None:
    """A key of the user's own is allowed if some value refers to it, as in `${my_rate}`."""
    if os.environ.get(KEYS_CHECKED):
        return
    written: Any = OmegaConf.to_container(config)
    referred_to = {path[:end] for path in _references(written, ()) for end in range(len(path) + 1)}
    paths = dict(_paths(written, keys, ()))
    for path, is_known in paths.items():
        if not is_known and path not in referred_to:
            nearest = _nearest(path, [known for known in paths if paths[known]])
            raise WordLabError(f"There is no setting called {'.'.join(path)}. Did you mean {nearest}?")


def _paths(node: Any, keys: Any, at: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The keys that `node` has or could have, each with whether a setting defines it."""
    if not isinstance(node, dict):
        return
    if isinstance(target := node.get("_target_"), str) and "${" not in target:
        own = (
            _arguments(keys) if dataclasses.is_dataclass(keys) else {}
        )  # the trainer's are beside Lightning's
        keys = _HYDRAS_OWN | own | _arguments(target_of(target))
    elif dataclasses.is_dataclass(keys):
        keys = _arguments(keys)
    keys = {"*": None} if keys is None else keys
    yield from (((*at, key), True) for key in keys if key != "*" and key not in _HYDRAS_OWN)
    for key, value in node.items():
        if key in keys or "*" in keys:
            yield from _paths(value, keys.get(key, keys.get("*")), (*at, str(key)))
        else:
            yield (*at, str(key)), False


def _references(node: Any, at: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(node, dict | list):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _references(value, (*at, str(key)))
    elif isinstance(node, str):
        for dots, path in re.findall(r"\$\{(?:oc\.select:)?(\.*)([\w.-]+)", node):
            yield *(at[: -len(dots)] if dots else ()), *path.split(".")


def _arguments(target: Any) -> dict[str, Any]:
    return {
        "*" if argument.kind is argument.VAR_KEYWORD else name: (
            argument.annotation if dataclasses.is_dataclass(argument.annotation) else None
        )
        for name, argument in inspect.signature(target).parameters.items()
    }


def _nearest(path: tuple[str, ...], known: list[tuple[str, ...]]) -> str:
    typed = path[-1].lower()

    def likeness(other: tuple[str, ...]) -> tuple[float, int]:
        initials = "".join(word[:1] for word in other[-1].split("_"))
        spelling = 1.0 if typed == initials else SequenceMatcher(None, typed, other[-1]).ratio()
        return spelling + 0.2 * (other[: len(path) - 1] == path[:-1]), -abs(len(other) - len(path))

    best = max(map(likeness, known))
    return " or ".join([".".join(other) for other in known if likeness(other) == best][:_SUGGESTED])
