"""A finished run's model. A member's run is saved as an ensemble of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from lcp.ensemble import Ensemble, Groups
from lcp.item import Item
from lcp.members.base import Member, Predict, complexities
from lcp.regression.conformal import kinds_of
from lcp.stack.fitting import Stack
from wordlab.core import ranks
from wordlab.core.atomic import read_json, write_json
from wordlab.errors import WordLabError
from wordlab.models.saving import resolve_class
from wordlab.runs.folder import RunFolder, find_runs
from wordlab.training.settings import Runtime

FORMAT = 1
DESCRIPTION = "ensemble.json"


@dataclass(frozen=True)
class TrainedModel:
    name: str
    ensemble: Ensemble

    def predict(self, items: Sequence[Item]) -> np.ndarray:
        return self.ensemble.predict_step(items).numpy() if items else np.empty(0)


@dataclass(frozen=True)
class StackedModel:
    name: str
    members: Mapping[str, Predict]
    stack: Stack

    @property
    def coverage(self) -> float:
        return float(self.stack.margins.coverage)

    def ask_members(self, items: Sequence[Item]) -> np.ndarray:
        return np.column_stack([complexities(predict, items) for predict in self.members.values()])

    def estimate(self, items: Sequence[Item]) -> np.ndarray:
        return self.stack(self.ask_members(items), kinds_of(items)) if items else np.empty((0, 3))

    def predict(self, items: Sequence[Item]) -> np.ndarray:
        return self.estimate(items)[:, 0]


def describe_model(folder: Path, name: str, weights: Groups | Stack, members: Mapping[str, Member]) -> None:
    """Make `folder`, which has a folder for each member, into a model that `load_model` opens."""
    kinds = {key: f"{type(member).__module__}:{type(member).__qualname__}" for key, member in members.items()}
    combination = {"stack": weights.as_json()} if isinstance(weights, Stack) else {"groups": weights}
    description = {"format": FORMAT, "name": name, **combination, "members": kinds}
    ranks.on_first(lambda: write_json(folder / DESCRIPTION, description))


def load_model(path: str | Path) -> TrainedModel | StackedModel:
    """The model of a run's folder, or of its `model` folder alone, on the best device."""
    return open_model(_model_folder(Path(path).expanduser()), Runtime())


def open_model(folder: Path, runtime: Runtime) -> TrainedModel | StackedModel:
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format"] > FORMAT:
            raise WordLabError(f"The model in {folder} was saved by a later WordLab. Upgrade to open it.")
        members = {
            name: resolve_class(kind, Member, folder).load(folder / name, runtime)  # type: ignore[attr-defined]
            for name, kind in description["members"].items()
        }
        if "stack" in description:
            return StackedModel(description["name"], members, Stack.from_json(description["stack"]))
        return TrainedModel(description["name"], Ensemble(description["groups"], members))
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise WordLabError(f"The model in {folder} is damaged: {error}. Copy or train it again.") from error


def _model_folder(path: Path) -> Path:
    run = RunFolder(path)
    if run.record_file.exists():
        run.require_complete("lcp")
        return run.models
    if (path / DESCRIPTION).exists():
        return path
    below = [run for run in find_runs(path) if (run.models / DESCRIPTION).exists()]
    hint = f"one of the runs in it, such as {below[-1].path}" if below else "a run of `python -m lcp.train`"
    raise WordLabError(f"{path} is not a run's folder. Give {hint}.")
