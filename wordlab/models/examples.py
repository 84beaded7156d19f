"""Encoded records in flat arrays, which ranks and loader workers share through the page cache."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from wordlab.core.cache import cached
from wordlab.models.text_model import Example, Scorer, TextModel

_CHUNK = 8192
_ARRAYS = ("tokens", "piece_lengths", "piece_counts", "features")


@dataclass(frozen=True)
class Examples:
    tokens: NDArray[np.int32]
    piece_bounds: NDArray[np.int64]  # into `tokens`
    example_bounds: NDArray[np.int64]  # into `piece_bounds`
    features: NDArray[np.float32]

    @classmethod
    def encode(cls, model: Scorer[Any], records: Sequence[Any]) -> "Examples":
        chunks = (_flatten(model, chunk) for chunk in _chunks(records))
        tokens, lengths, counts, features = (np.concatenate(parts) for parts in zip(*chunks, strict=True))
        return cls(tokens, _bounds(lengths), _bounds(counts), features)

    @classmethod
    def cached(cls, model: TextModel[Any], records: Sequence[Any], key: Any) -> "Examples":
        """As `encode`, but done once and memory-mapped. `key` must determine the records."""

        def build(folder: Path) -> None:
            with ExitStack() as stack:
                streams = [stack.enter_context((folder / name).open("wb")) for name in _ARRAYS]
                shown = tqdm(records, desc="tokenising", unit=" examples", delay=2, leave=False)
                for chunk in _chunks(shown):
                    for stream, array in zip(streams, _flatten(model, chunk), strict=True):
                        stream.write(array.tobytes())
            for name in _ARRAYS[1:]:
                array = np.fromfile(folder / name, dtype=np.float32 if name == "features" else np.int32)
                array = array.reshape(len(records), -1) if name == "features" else _bounds(array)
                np.save(folder / f"{name}.npy", array)
                (folder / name).unlink()

        factory = partial(type(model), **model.description["settings"])
        encoding = [factory, model.max_length, model.tokenizer.fingerprint]
        folder = cached("tokens", [key, encoding], build)
        arrays: list[Any] = [np.memmap(folder / "tokens", dtype=np.int32, mode="r")]
        arrays += [np.load(folder / f"{name}.npy", mmap_mode="r") for name in _ARRAYS[1:]]
        # Slicing a plain view is several times quicker than slicing a memmap.
        return cls(*(np.asarray(array) for array in arrays))

    def __len__(self) -> int:
        return len(self.example_bounds) - 1

    def __getitem__(self, index: int) -> Example:
        bounds = self.piece_bounds[self.example_bounds[index] : self.example_bounds[index + 1] + 1].tolist()
        example = Example(self.tokens[start:end] for start, end in pairwise(bounds))
        example.features = self.features[index]
        return example


def _chunks(records: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(records)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _flatten(model: Scorer[Any], records: Sequence[Any]) -> tuple[NDArray[Any], ...]:
    encoded = model.encode(records)
    pieces = list(chain.from_iterable(encoded))
    parts = (chain.from_iterable(pieces), map(len, pieces), map(len, encoded))
    features = np.asarray(model.features(records), dtype=np.float32)
    return *(np.fromiter(part, dtype=np.int32) for part in parts), features


def _bounds(lengths: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
