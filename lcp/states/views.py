"""Views of a target: the states of a frozen transformer's layers."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from lcp.item import Item
from lcp.states.cache import OutputCache, cache_outputs
from lcp.states.spans import SpanBatch, SpanModel
from wordlab.core.checks import Checked, Rule, Whole, whole
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.saving import FreshModel
from wordlab.models.text_model import Example
from wordlab.training.settings import Runtime

_MAX_LENGTH = 128
_LAYERS = Rule(
    "a list of whole numbers from 1, such as [4,6]",
    lambda value: isinstance(value, list | tuple) and bool(value) and all(map(whole(1).holds, value)),
)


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
class View(Checked):
    """The mean states of a frozen transformer's layers, for the target alone or among its neighbours."""

    backbone: Backbone
    layers: Annotated[Sequence[int], _LAYERS]  # from 1; their states are averaged
    window: Whole = 0  # words on each side of the target

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.backbone, Backbone):
            raise WordLabError(
                f"{self.backbone} is not a backbone. Set its backbone.name to a hub id or a folder."
            )

    def check(self) -> None:
        depth = self.backbone.config.num_hidden_layers
        if max(self.layers) > depth:
            raise WordLabError(f"{self.backbone.name} has {depth} layers, so layers cannot be {self.layers}.")

    def prepare(self, items: Sequence[Item], runtime: Runtime, folder: Path) -> Path:
        source = FreshModel(partial(StateReader, layers=list(self.layers), window=self.window), self.backbone)
        return cache_outputs(source, self.layers, self.window, items, runtime, folder)


class States:
    """From items to a vector each, for the view that was prepared in `folder`."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._cache = OutputCache(folder, runtime, self._as_vectors)
        self.window = self._cache.window

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        return self._cache(items)

    def _as_vectors(self, states: np.ndarray) -> np.ndarray:
        # A target alone is nearly its whole input, so its own mean would add nothing.
        return states[:, :, 0 if self.window else 1 :].mean(axis=1).reshape(len(states), -1)
