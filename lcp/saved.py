"""A finished run's model. A member's run is saved as an ensemble of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from lcp.blend import DESCRIPTION, Blend, member_names
from lcp.item import Item
from lcp.members.base import Member, Predict, complexities
from lcp.regression.conformal import kinds_of
from wordlab.errors import WordLabError
from wordlab.models.saving import read_description, resolve_class
from wordlab.runs.folder import find_model
from wordlab.training.settings import Runtime


@dataclass(frozen=True)
class TrainedModel:
    name: str
    members: Mapping[str, Predict]
    blend: Blend

    @property
    def coverage(self) -> float | None:
        return float(self.blend.margins.coverage) if self.blend.margins else None

    def ask_members(self, items: Sequence[Item]) -> np.ndarray:
        return np.column_stack([complexities(predict, items) for predict in self.members.values()])

    def estimate(self, items: Sequence[Item]) -> np.ndarray:
        return self.blend(self.ask_members(items), kinds_of(items)) if items else np.empty((0, 3))

    def predict(self, items: Sequence[Item]) -> np.ndarray:
        return self.estimate(items)[:, 0]


def load_model(path: str | Path) -> TrainedModel:
    """The model of a run's folder, or of its `model` folder alone, on the best device."""
    return open_model(find_model(path, "lcp", DESCRIPTION), Runtime())


def open_model(folder: Path, runtime: Runtime) -> TrainedModel:
    saved = read_description(folder, DESCRIPTION)
    try:
        groups, classes = saved.get("groups"), saved["members"]
        members = {
            name: resolve_class(classes[name], Member, folder).load(folder / name, runtime)
            for name in (member_names(groups) if groups else classes)
        }
        return TrainedModel(
            saved["name"], members, Blend.of(groups) if groups else Blend.from_json(saved["stack"])
        )
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise WordLabError(f"The model in {folder} is damaged: {error}. Copy or train it again.") from error
