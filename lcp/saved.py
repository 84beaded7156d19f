"""A finished run's model. A member's run is saved as an ensemble of one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from lcp.blend import DESCRIPTION, Blend, member_names
from lcp.item import Item
from lcp.members.base import Member, Predict, complexities
from lcp.regression.conformal import kinds_of
from wordlab.core.inputs import json_hash
from wordlab.errors import WordLabError
from wordlab.models import saving
from wordlab.models.saving import read_description, read_trained_on, resolve_class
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


@dataclass(frozen=True)
class StoredModel:
    """A model's folder, which has a folder for each member, or is itself one transformer member's."""

    folder: Path
    only: str | None = None  # one of its members, alone

    @classmethod
    def find(cls, name: str | Path) -> "StoredModel":
        """By a run's folder, its `model` folder, a member's folder in that, an export, or a hub id."""
        path = Path(name).expanduser().resolve()
        if (path.parent / DESCRIPTION).exists() and path.name in cls(path.parent).member_folders:
            return cls(path.parent, path.name)
        return cls(find_model(name, "lcp"))

    @property
    def is_lone(self) -> bool:
        return not (self.folder / DESCRIPTION).exists() and (self.folder / saving.DESCRIPTION).exists()

    @cached_property
    def description(self) -> dict[str, Any]:
        saved = self._as_ensemble() if self.is_lone else read_description(self.folder, DESCRIPTION)
        if not {"name", "members"} <= saved.keys():
            raise self._damaged(f"its {DESCRIPTION} is incomplete")
        if not all(re.fullmatch(r"\w+", name) for name in saved["members"]):  # they name folders
            raise self._damaged(f"a member's name in its {DESCRIPTION} is not letters, digits and _")
        if not (name := self.only):
            return saved
        alone = {"name": name, "groups": {name: {name: 1.0}}, "members": {name: saved["members"][name]}}
        return {"format": saved["format"], **alone}

    @property
    def member_folders(self) -> dict[str, Path]:
        return {
            name: self.folder if self.is_lone else self.folder / name for name in self.description["members"]
        }

    @property
    def member_classes(self) -> dict[str, Any]:
        return {
            name: resolve_class(kind, Member, self.folder)
            for name, kind in self.description["members"].items()
        }

    @cached_property
    def trained_on(self) -> set[str]:
        return set().union(*map(read_trained_on, self.member_folders.values()))

    def identity(self) -> dict[str, Any]:
        blend = {key: self.description.get(key) for key in ("groups", "stack")}
        return {"files": self.member_folders, "classes": self.member_classes, "blend": json_hash(blend)}

    def open(self, runtime: Runtime) -> TrainedModel:
        saved, classes, folders = self.description, self.member_classes, self.member_folders
        try:
            groups = saved.get("groups")
            order = member_names(groups) if groups else classes
            members = {name: classes[name].load(folders[name], runtime) for name in order}
            return TrainedModel(
                saved["name"], members, Blend.of(groups) if groups else Blend.from_json(saved["stack"])
            )
        except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
            raise self._damaged(error) from error

    def _as_ensemble(self) -> dict[str, Any]:
        network = read_description(self.folder)
        return {
            "format": network["format"],
            "name": f"{network['backbone']}-{network['settings'].get('input', 'window')}",
            "groups": {"member": {"member": 1.0}},
            "members": {"member": "lcp.members.continued:ContinuedMember"},  # it opens any fine-tuned network
        }

    def _damaged(self, cause: object) -> WordLabError:
        return WordLabError(f"The model in {self.folder} is damaged: {cause}. Copy or train it again.")


def load_model(path: str | Path) -> TrainedModel:
    """On the best device."""
    return StoredModel.find(path).open(Runtime())
