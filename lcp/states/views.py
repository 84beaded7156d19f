"""A frozen transformer's states for targets, computed once for all the folds and runs that need them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from lcp.item import Item
from lcp.states.spans import Span, SpanBatch, SpanModel, check_window
from wordlab.core.atomic import read_json, write_json
from wordlab.core.cache import cache_folder, cached, is_whole
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.saving import FreshModel, SavedModel, save_model
from wordlab.models.scoring import score
from wordlab.models.text_model import Example
from wordlab.training.settings import Runtime

BACKBONE = "backbone"  # the folder, within a member's, of the layers that it reads

_DESCRIPTION = "states.json"
_MAX_LENGTH = 128
_REMEMBERED_SPANS = 50_000


class StateReader(SpanModel):
    """Gives [examples, layers, 2, width]. The layers above the highest one that it reads are dropped."""

    def __init__(self, backbone: Backbone, layers: Sequence[int], window: int) -> None:
        super().__init__(backbone, window, _MAX_LENGTH)
        if not self.encoder.packs:
            raise WordLabError("Frozen states need a BERT, DistilBERT, ELECTRA, ModernBERT or RoBERTa.")
        self.layers, config = layers, self.encoder.transformer.config
        del self.encoder.layers[max(layers) :]
        config.num_hidden_layers = max(layers)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: max(layers)]

    def collate(self, examples: Sequence[Example]) -> SpanBatch:
        return self.pack_spans(examples)

    def forward(self, batch: SpanBatch) -> Tensor:
        found: dict[int, Tensor] = {}

        def keep(number: int, module: Any, inputs: Any, output: Tensor) -> None:
            # ModernBERT's layers do not normalise their output, which would overflow float16.
            found[number] = batch.means(layer_norm(output[0], output.shape[-1:]))

        with ExitStack() as hooks:
            for number in self.layers:
                hooks.enter_context(
                    self.encoder.layers[number - 1].register_forward_hook(partial(keep, number))
                )
            self.encoder(batch.packed)
        return torch.stack([found[number] for number in self.layers], dim=1)


@dataclass(frozen=True)
class View:
    """The mean states of a frozen transformer's layers, for the target alone or among its neighbours."""

    backbone: Backbone
    layers: Sequence[int]  # from 1; their states are averaged
    window: int = 0  # words on each side of the target

    def __post_init__(self) -> None:
        if not isinstance(self.backbone, Backbone):
            raise WordLabError(
                f"{self.backbone} is not a backbone. Set its backbone.name to a hub id or a folder."
            )
        check_window(self.window)
        listed = self.layers if isinstance(self.layers, list | tuple) else ()
        if not listed or not all(isinstance(layer, int) and layer >= 1 for layer in listed):
            raise WordLabError(f"layers must list whole numbers from 1, such as [4,6], not {self.layers}.")

    def check(self) -> None:
        depth = self.backbone.config.num_hidden_layers
        if max(self.layers) > depth:
            raise WordLabError(f"{self.backbone.name} has {depth} layers, so layers cannot be {self.layers}.")

    def prepare(self, items: Sequence[Item], runtime: Runtime, folder: Path) -> Path:
        source = FreshModel(partial(StateReader, layers=list(self.layers), window=self.window), self.backbone)
        return cache_readings(source, self.layers, self.window, items, runtime, folder)


def cache_readings(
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
    def states() -> np.ndarray:
        return _read(reader(), [distinct[span] for span in spans])

    def keep(place: int, entry: Path) -> None:
        write_json(entry / "spans.json", spans)
        np.save(entry / "states.npy", states()[:, place])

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


class States:
    """From items to a vector each. It only reads the cache, so that new text leaves no trace there."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._folder, self._runtime = folder, runtime
        description = read_json(folder / _DESCRIPTION)
        self.window: int = description["window"]
        self._known: dict[Span, np.ndarray] = {}
        self._rows: dict[Span, int] = {}
        entries = [cache_folder() / name for name in description["cached"]]
        if all(map(is_whole, entries)):
            self._rows = {Span(*span): row for row, span in enumerate(read_json(entries[0] / "spans.json"))}
            self._layers = [np.load(entry / "states.npy", mmap_mode="r") for entry in entries]

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        if len(self._known) > _REMEMBERED_SPANS:
            self._known.clear()
        spans = [Span.around(item, self.window) for item in items]
        wanted = {span: item for span, item in zip(spans, items, strict=True) if span not in self._known}
        if stored := [span for span in wanted if span in self._rows]:
            rows = [self._rows[span] for span in stored]
            self._remember(stored, np.stack([layer[rows] for layer in self._layers], axis=1))
        if new := [span for span in wanted if span not in self._rows]:
            self._remember(new, _read(self._reader, [wanted[span] for span in new]))
        return np.stack([self._known[span] for span in spans])

    def _remember(self, spans: Sequence[Span], states: np.ndarray) -> None:
        self._known.update(zip(spans, self._as_vectors(states.astype(np.float32)), strict=True))

    def _as_vectors(self, states: np.ndarray) -> np.ndarray:
        # A target alone is nearly its whole input, so its own mean would add nothing.
        return states[:, :, 0 if self.window else 1 :].mean(axis=1).reshape(len(states), -1)

    @cached_property
    def _reader(self) -> Any:
        return SavedModel(self._folder / BACKBONE).load().to(self._runtime.device)


def _read(reader: Any, items: Sequence[Item]) -> np.ndarray:
    # Alone, since the cache is filled by the one process that holds its lock.
    return score(reader, items, bf16=False, alone=True).half().numpy()
