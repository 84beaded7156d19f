"""Encoded records in three flat arrays, which ranks and loader workers share through the page cache."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from wordlab.core.cache import cached

if TYPE_CHECKING:
    from wordlab.models.text_model import Example, TextModel

_CHUNK = 8192
_ARRAYS = ("tokens", "piece_lengths", "piece_counts")


@dataclass(frozen=True)
class Examples:
    tokens: NDArray[np.int32]
    piece_bounds: NDArray[np.int64]  # into `tokens`
    example_bounds: NDArray[np.int64]  # into `piece_bounds`

    @classmethod
    def encode(cls, model: TextModel[Any], records: Sequence[Any]) -> Examples:
        chunks = [_flatten(model.encode(chunk)) for chunk in _chunks(records)] or [_flatten([])]
        tokens, lengths, counts = (np.concatenate(parts) for parts in zip(*chunks, strict=True))
        return cls(tokens, _bounds(lengths), _bounds(counts))

    @classmethod
    def cached(cls, model: TextModel[Any], records: Sequence[Any], key: Any) -> Examples:
        """As `encode`, but done once and memory-mapped. `key` must determine the records."""

        def build(folder: Path) -> None:
            with ExitStack() as stack:
                streams = [stack.enter_context((folder / name).open("wb")) for name in _ARRAYS]
                shown = tqdm(records, desc="tokenising", unit=" examples", delay=2, leave=False)
                for chunk in _chunks(shown):
                    for stream, array in zip(streams, _flatten(model.encode(chunk)), strict=True):
                        stream.write(array.tobytes())
            for name in _ARRAYS[1:]:
                np.save(folder / f"{name}.npy", _bounds(np.fromfile(folder / name, dtype=np.int32)))
                (folder / name).unlink()

        encoding = [type(model), model.description["settings"], model.max_length, model.tokenizer.fingerprint]
        folder = cached("tokens", [key, encoding], build)
        arrays: list[Any] = [np.memmap(folder / "tokens", dtype=np.int32, mode="r")]
        arrays += [np.load(folder / f"{name}.npy", mmap_mode="r") for name in _ARRAYS[1:]]
        # Slicing a plain view is several times quicker than slicing a memmap.
        return cls(*(np.asarray(array) for array in arrays))

    def __len__(self) -> int:
        return len(self.example_bounds) - 1

    def __getitem__(self, index: int) -> Example:
        bounds = self.piece_bounds[self.example_bounds[index] : self.example_bounds[index + 1] + 1].tolist()
        return [self.tokens[start:end] for start, end in pairwise(bounds)]


def _chunks(records: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(records)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _flatten(encoded: Sequence[Sequence[Sequence[int]]]) -> tuple[NDArray[np.int32], ...]:
    pieces = list(chain.from_iterable(encoded))
    parts = (chain.from_iterable(pieces), map(len, pieces), map(len, encoded))
    return tuple(np.fromiter(part, dtype=np.int32) for part in parts)


def _bounds(lengths: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
