"""What a card can say of the run that made a model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from wordlab.models.hub import HUB_ID
from wordlab.runs.folder import RunFolder, State

_BOOKKEEPING = ("version", "job", "needs", "lexicons")
_LOCAL = "(a local file)"


@dataclass(frozen=True)
class Origin:
    """All are empty for a model that has left its run's folder."""

    record: Mapping[str, Any]
    config: Mapping[str, Any]  # it holds paths, so it is asked and never shown
    metrics: Mapping[str, Any]

    @classmethod
    def of(cls, model: Path) -> "Origin":
        folder = model.resolve()
        for run in map(RunFolder, folder.parents[:2]):
            if folder.is_relative_to(run.models) and run.state() is State.COMPLETE:
                config = yaml.safe_load((run.path / "config.yaml").read_bytes()) or {}
                return cls(run.record(), config, run.metrics())
        return cls({}, {}, {})

    def scores(self, stage: str | None = None) -> Mapping[str, Mapping[str, Any]]:
        """By split, for one stage or member. The last is the run's own model."""
        stages = self.metrics.get("stages", {})
        return stages.get(stage, [{}, *stages.values()][-1])


def without_paths(settings: Any, key: str = "") -> Any:
    """A run's settings for a stranger to read."""
    if isinstance(settings, Mapping):
        if "sha256" in settings:
            return _LOCAL
        return {name: without_paths(one, name) for name, one in settings.items() if name not in _BOOKKEEPING}
    if isinstance(settings, list):
        return [without_paths(one) for one in settings]
    is_path = isinstance(settings, str) and any(slash in settings for slash in "/\\")
    return _LOCAL if is_path and not (key == "name" and HUB_ID.fullmatch(settings)) else settings


def hub_backbones(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict):
        if "revision" in settings and HUB_ID.fullmatch(str(settings.get("name"))):
            yield settings["name"]
        settings = list(settings.values())
    for one in settings if isinstance(settings, list) else ():
        yield from hub_backbones(one)
