"""A frozen transformer's outputs for targets, computed once for all the folds and runs that need them."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from lcp.item import Item
from lcp.states.spans import Span
from wordlab.core.atomic import read_json, write_json
from wordlab.core.cache import cache_folder, cached, is_whole
from wordlab.models.saving import FreshModel, SavedModel, save_model
from wordlab.models.scoring import score
from wordlab.training.settings import Runtime

BACKBONE = "backbone"  # the folder, within a member's, of the layers that it reads

_DESCRIPTION = "states.json"
_REMEMBERED_SPANS = 50_000


def cache_outputs(
    source: FreshModel,
    parts: Sequence[Any],
    window: int,
    items: Sequence[Item],
    runtime: Runtime,
    folder: Path,
) -> Path:
    """Cache a model's [examples, parts, ...] for `items`, and say where in `folder`.

    Returns the saved model, for the folder's BACKBONE.
    """
    distinct = {Span.around(item, window): item for item in items}
    spans = sorted(distinct)

    @cache
    def reader() -> Any:
        return source.load().to(runtime.device)

    @cache
    def outputs() -> np.ndarray:
        return _read(reader(), [distinct[span] for span in spans])

    def keep(place: int, entry: Path) -> None:
        write_json(entry / "spans.json", spans)
        np.save(entry / "states.npy", outputs()[:, place])

    # An entry for each layer, so that members which read other layers still share what they can.
    entries = [
        cached("states", [source.factory.func, source.backbone, window, part, spans], partial(keep, place))
        for place, part in enumerate(parts)
    ]
    names = [entry.relative_to(cache_folder()).as_posix() for entry in entries]
    write_json(folder / _DESCRIPTION, {"window": window, "cached": names})
    return (
        cached("frozen", [source.factory, source.backbone], lambda new: save_model(reader(), new / BACKBONE))
        / BACKBONE
    )


class OutputCache:
    """From items to their outputs, which `condense` makes into a vector each.

    It never writes to the disk, so that new text leaves no trace there.
    """

    def __init__(self, folder: Path, runtime: Runtime, condense: Callable[[np.ndarray], np.ndarray]) -> None:
        self._folder, self._runtime, self._condense = folder, runtime, condense
        description = read_json(folder / _DESCRIPTION)
        self.window: int = description["window"]
        self._known: dict[Span, np.ndarray] = {}
        self._rows: dict[Span, int] = {}
        entries = [cache_folder() / name for name in description["cached"]]
        if all(map(is_whole, entries)):
            self._rows = {Span(*span): row for row, span in enumerate(read_json(entries[0] / "spans.json"))}
            self._parts = [np.load(entry / "states.npy", mmap_mode="r") for entry in entries]

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        if len(self._known) > _REMEMBERED_SPANS:
            self._known.clear()
        spans = [Span.around(item, self.window) for item in items]
        wanted = {span: item for span, item in zip(spans, items, strict=True) if span not in self._known}
        if stored := [span for span in wanted if span in self._rows]:
            rows = [self._rows[span] for span in stored]
            self._remember(stored, np.stack([part[rows] for part in self._parts], axis=1))
        if new := [span for span in wanted if span not in self._rows]:
            self._remember(new, _read(self._reader, [wanted[span] for span in new]))
        return np.stack([self._known[span] for span in spans])

    def _remember(self, spans: Sequence[Span], outputs: np.ndarray) -> None:
        self._known.update(zip(spans, self._condense(outputs.astype(np.float32)), strict=True))

    @cached_property
    def _reader(self) -> Any:
        return SavedModel(self._folder / BACKBONE).load().to(self._runtime.device)


def _read(reader: Any, items: Sequence[Item]) -> np.ndarray:
    # Alone, since the cache is filled by the one process that holds its lock.
    return score(reader, items, bf16=False, alone=True).half().numpy()
