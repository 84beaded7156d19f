"""A transformer fine-tuned on the target among its neighbouring words, with its lexical features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.lexical.inputs import LexicalInputs
from lcp.members.base import Predict
from lcp.members.lexical import LexicalMember
from lcp.members.transformer import FineTuned, Recipe
from lcp.states.spans import SpanBatch, SpanModel
from wordlab.core import ranks
from wordlab.core.checks import Whole
from wordlab.models.backbone import Backbone
from wordlab.models.saving import SavedModel
from wordlab.models.scoring import score
from wordlab.models.text_model import Example
from wordlab.runs.context import RunContext
from wordlab.runs.job import Label
from wordlab.training.settings import Runtime


class ContextRegressor(SpanModel):
    """The mean states of the target and of its window, and the features, through a dense layer with tanh."""

    describe: Callable[[Sequence[Item]], np.ndarray]  # the member sets it, and saves it beside the network

    def __init__(
        self, backbone: Backbone, window: int, features: int, max_length: int, dropout: float
    ) -> None:
        super().__init__(backbone, window, max_length)
        width = self.encoder.width
        # A layer each, so that the few features start with as much say as the many states.
        self.from_states, self.from_features = nn.Linear(2 * width, width), nn.Linear(features, width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, 1)

    def features(self, records: Sequence[Item]) -> np.ndarray:
        return self.describe(records)

    def collate(self, examples: Sequence[Example]) -> tuple[SpanBatch, Tensor]:
        features = np.stack([example.features for example in examples])
        return self.pack_spans(examples), torch.from_numpy(features)

    def forward(self, batch: tuple[SpanBatch, Tensor]) -> Tensor:
        spans, features = batch
        states = spans.means(self.encoder(spans.packed)).flatten(1).to(features.dtype)
        with torch.autocast(states.device.type, enabled=False):
            return self.output(self.dropout((self.from_states(states) + self.from_features(features)).tanh()))


@dataclass(frozen=True)
class ContextMember(FineTuned, LexicalMember):
    backbone: Backbone
    train: Recipe
    window: Whole = 6  # words on each side of the target

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        inputs, lexical = LexicalInputs.fit(self._training_items(data, context.seed), self.norms)
        module: Any = self._module(ContextRegressor, context, window=self.window, features=lexical.shape[1])
        module.model.describe = inputs
        training = self._fine_tune(module, data, context, folder)
        ranks.on_first(lambda: inputs.save(folder))
        return training

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        model: Any = SavedModel(folder).load().to(runtime.device)
        inputs = model.describe = LexicalInputs.load(folder)
        return lambda items: inputs.predict(
            items, lambda some, _: score(model, some, runtime.bf16)[:, 0].numpy()
        )

    def labels(self) -> dict[str, Label]:
        return super().labels() | {"input": "window"}
