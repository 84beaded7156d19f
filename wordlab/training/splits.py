"""The parts of a data set, and the settings that name their files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from wordlab.core.checks import number
from wordlab.errors import WordLabError

Record = TypeVar("Record")
Files = str | Path | Sequence[str | Path] | None
HeldOutShare = Annotated[
    float, number("between 0 and 0.5", lambda share: 0 < share < 0.5), "data.held_out_share"
]


@dataclass(frozen=True)
class Splits(Generic[Record]):
    train: Sequence[Record]
    validation: Sequence[Record]
    tests: Mapping[str, Sequence[Record]]
    details: Mapping[str, Any] = field(default_factory=dict)  # what reading dropped, for the run's record

    @property
    def evaluated(self) -> dict[str, Sequence[Record]]:
        return {"validation": self.validation, **self.tests}


def refuse_both(path: Files, train: Files) -> None:
    if path and train:
        raise WordLabError("Give data.path, which is split three ways, or data.train, but not both.")


def as_paths(names: Files) -> list[Path]:
    listed = [] if names is None else names if isinstance(names, list | tuple) else [names]
    return [Path(str(name)).expanduser() for name in listed]


def name_tests(names: Files) -> dict[str, Path]:
    """A lone test file is the split "test". Several are told apart by their names."""
    paths = as_paths(names)
    if len(paths) == 1:
        return {"test": paths[0]}
    named = {"test_" + re.sub(r"\W+", "_", path.stem): path for path in paths}
    return (
        named if len(named) == len(paths) else {f"test_{place}": path for place, path in enumerate(paths, 1)}
    )
