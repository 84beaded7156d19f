"""The shipped YAML files, read one by one. Composing a config with Hydra would slow every tool's start."""

import functools
import pkgutil
from importlib.resources import files
from typing import Any, NamedTuple, cast

from omegaconf import OmegaConf


class Preset(NamedTuple):
    settings: dict[str, Any]  # with interpolations left as text
    choices: dict[str, str]  # the options in its defaults list, by the key that each fills

    def factory(self) -> functools.partial[Any]:
        """Its `_target_`, with its settings."""
        arguments = {key: value for key, value in self.settings.items() if not key.startswith("_")}
        return functools.partial(pkgutil.resolve_name(self.settings["_target_"]), **arguments)

    def swept(self, key: str) -> list[str]:
        return self.settings["hydra"]["sweeper"]["params"][key].split(",")

    def resolved(self, **beside: Any) -> dict[str, Any]:
        """Its settings, where they refer to those `beside` it."""
        return cast(Any, OmegaConf.to_container(OmegaConf.create(self.settings | beside), resolve=True))


@functools.cache
def preset(path: str) -> Preset:
    """A file such as `toeic/head/pair`, on top of the files of its folder that it extends."""
    text = files("wordlab_conf").joinpath(f"{path}.yaml").read_text(encoding="utf-8")
    own: Any = OmegaConf.to_container(OmegaConf.create(text))
    folder, bases, choices = path.rpartition("/")[0], [], {}
    for entry in own.pop("defaults", ()):
        if isinstance(entry, dict):
            [(group, option)] = entry.items()
            choices[group.split()[-1].lstrip("/").rpartition("@")[2]] = option
        elif entry not in (
            "_self_",
            "common",
        ):  # the second is another folder's, and holds no result's setting
            bases.append(preset(f"{folder}/{entry}"))
    settings: Any = OmegaConf.to_container(OmegaConf.merge(*(base.settings for base in bases), own))
    return Preset(settings, {key: one for base in bases for key, one in base.choices.items()} | choices)


def class_name(node: dict[str, Any]) -> str:
    """Of the class that a node builds, as a run records it."""
    return node["_target_"].rpartition(".")[2]
