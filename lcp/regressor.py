"""JUST-BLUE's network (§3.3): a transformer that reads either the target or its sentence."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import torch
from torch import Tensor, nn

from lcp.item import Item
from wordlab.core.checks import Share, one_of
from wordlab.models.backbone import Backbone
from wordlab.models.packing import Packed, pack
from wordlab.models.text_model import Example, TextModel

Input = Annotated[str, one_of("token", "sentence")]


class TextRegressor(TextModel[Item]):
    """The first token's state, through a dense layer with tanh, dropout, and a linear output."""

    def __init__(
        self, backbone: Backbone, input: Input = "token", max_length: int = 128, dropout: Share = 0.1
    ) -> None:
        super().__init__(backbone, max_length)
        self.input = input
        width = self.encoder.width
        # BERT's pooler is this very layer, pretrained.
        self.dense = getattr(self.encoder.take_pooler(), "dense", None) or _new_layer(width, width)
        self.dropout = nn.Dropout(dropout)
        self.output = _new_layer(width, 1)

    def encode(self, records: Sequence[Item]) -> list[list[list[int]]]:
        room = self.max_length - len(self.tokenizer.opening) - len(self.tokenizer.closing)
        # Without the space, RoBERTa would cut a bare word into other pieces than it knows from running text.
        texts = [f" {getattr(item, self.input)}" for item in records]
        return [[ids[:room]] for ids in self.tokenizer.ids(texts)]

    def collate(self, examples: Sequence[Example]) -> Packed:
        return pack(
            [np.concatenate([self.tokenizer.opening, ids, self.tokenizer.closing]) for (ids,) in examples]
        )

    def forward(self, batch: Packed) -> Tensor:
        pooled = self.dropout(self.dense(self.encoder(batch)).tanh())
        # bf16 would leave only about 250 values between 0.25 and 1.
        with torch.autocast(pooled.device.type, enabled=False):
            return self.output(pooled.to(self.output.weight.dtype))


def _new_layer(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.02)  # as BERT and RoBERTa start theirs
    nn.init.zeros_(layer.bias)
    return layer
