"""Dataclasses of arrays, in one archive with no pickle."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from wordlab.core.atomic import atomic_path

_STORED_AS = {"DualWeights": "solution", "Imputer": "gaps"}  # any other class is stored under its own name


def save_parts(file: Path, parts: Iterable[Any], compress: bool = True, **arrays: Any) -> None:
    """Each part is of another class."""
    for part in parts:
        arrays |= {key: getattr(part, name) for name, key in _keys(type(part)).items()}
    with atomic_path(file) as staged, staged.open("wb") as stream:
        (np.savez_compressed if compress else np.savez)(stream, **arrays)


def load_parts(file: Path, *kinds: type, convert: Callable[[np.ndarray], Any] = np.asarray) -> list[Any]:
    with np.load(file, allow_pickle=False) as arrays:
        return [kind(**{name: convert(arrays[key]) for name, key in _keys(kind).items()}) for kind in kinds]


def _keys(kind: type) -> dict[str, str]:
    prefix = _STORED_AS.get(kind.__name__, kind.__name__.lower())
    return {field.name: f"{prefix}.{field.name}" for field in fields(kind)}
