"""The base of both tasks' data modules."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic

from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from wordlab.errors import WordLabError
from wordlab.models.text_model import Record
from wordlab.training.feed import Feed


@dataclass(frozen=True)
class Splits(Generic[Record]):
    train: Sequence[Record]
    validation: Sequence[Record]
    tests: Mapping[str, Sequence[Record]]
    details: Mapping[str, Any] = field(default_factory=dict)  # what reading dropped, for the run's record

    @property
    def evaluated(self) -> dict[str, Sequence[Record]]:
        return {"validation": self.validation, **self.tests}


class TaskDataModule(LightningDataModule, ABC, Generic[Record]):
    """A subclass reads the splits. A stage connects its `feed`, which turns them into batches."""

    feed: Feed

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """The settings and files that decide the splits."""

    @abstractmethod
    def read(self) -> Splits[Record]: ...

    @functools.cached_property
    def splits(self) -> Splits[Record]:
        splits = self.read()
        for name, records in splits.evaluated.items():
            if not records:
                raise WordLabError(f"The {name} data has no rows.")
        return splits

    def train_dataloader(self) -> DataLoader[Any]:
        return self.feed.training_round()

    def val_dataloader(self) -> DataLoader[Any]:
        return self.feed.validation_round()


def check_split(path: object, train: object, held_out_share: float) -> None:
    if path and train:
        raise WordLabError("Give data.path, which is split three ways, or data.train, but not both.")
    if not 0 < held_out_share < 0.5:
        raise WordLabError(f"data.held_out_share must lie between 0 and 0.5, not {held_out_share}.")


def as_paths(names: str | Sequence[str] | None) -> list[Path]:
    """A config's file, list of files or null."""
    listed = [] if names is None else names if isinstance(names, list | tuple) else [names]
    return [Path(str(name)).expanduser() for name in listed]


def name_tests(names: str | Sequence[str] | None) -> dict[str, Path]:
    """A lone test file is the split "test". Several are told apart by their names."""
    paths = as_paths(names)
    if len(paths) == 1:
        return {"test": paths[0]}
    named = {"test_" + re.sub(r"\W+", "_", path.stem): path for path in paths}
    return (
        named if len(named) == len(paths) else {f"test_{place}": path for place, path in enumerate(paths, 1)}
    )
