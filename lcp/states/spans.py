"""A target with a few words on each side, and the base of the networks that read one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lcp.item import Item
from wordlab.models.backbone import Backbone
from wordlab.models.packing import Packed, pack
from wordlab.models.text_model import Example, TextModel

_TOKENS_A_WORD = 3  # at most, on average over a side: a run of digits or symbols is one word
_TARGET_TOKENS = 32


class Span(NamedTuple):
    left: str
    target: str
    right: str

    @classmethod
    def around(cls, item: Item, window: int) -> "Span":
        before, after = (
            item.sentence[: item.start].split(),
            item.sentence[item.start + len(item.token) :].split(),
        )
        return cls(" ".join(before[max(len(before) - window, 0) :]), item.spelling, " ".join(after[:window]))


class SpanBatch(NamedTuple):
    packed: Packed  # every token is read
    owners: Tensor  # [tokens]: each one's example
    shares: Tensor  # [tokens, 2]: its weight in the mean over the target, and over the whole input
    examples: int  # not the grid's rows, each of which holds several on a GPU

    def means(self, states: Tensor) -> Tensor:
        """From [tokens, width] to [examples, 2, width]."""
        weighted = self.shares[:, :, None] * states.float()[:, None]
        return weighted.new_zeros(self.examples, *weighted.shape[1:]).index_add(0, self.owners, weighted)


class SpanModel(TextModel[Item]):
    def __init__(self, backbone: Backbone, window: int, max_length: int) -> None:
        super().__init__(backbone, max_length, any_direction=True)
        self.window = window
        self.encoder.take_pooler()

    def encode(self, records: Sequence[Item]) -> list[list[list[int]]]:
        room = max(1, self.max_length - len(self.tokenizer.opening) - len(self.tokenizer.closing))
        spans = [Span.around(item, self.window) for item in records]
        # The space makes RoBERTa cut a word as it does in running text.
        ids = self.tokenizer.ids([f" {text}" if text else "" for span in spans for text in span])
        examples = []
        for left, whole, right in zip(ids[::3], ids[1::3], ids[2::3], strict=True):
            target = whole[: min(room, _TARGET_TOKENS)]
            side = min(_TOKENS_A_WORD * self.window, (room - len(target)) // 2)
            examples.append([left[max(len(left) - side, 0) :], target, right[:side]])
        return examples

    def pack_spans(self, examples: Sequence[Example]) -> SpanBatch:
        sequences, shares = [], []
        for left, target, right, *_ in examples:
            sequences.append(
                np.concatenate([self.tokenizer.opening, left, target, right, self.tokenizer.closing])
            )
            share = np.zeros((len(sequences[-1]), 2), np.float32)
            start = len(self.tokenizer.opening) + len(left)
            share[start : start + len(target), 0], share[:, 1] = 1 / max(len(target), 1), 1 / len(share)
            shares.append(share)
        owners = torch.from_numpy(np.repeat(np.arange(len(sequences)), list(map(len, sequences))))
        packed = pack(sequences)._replace(read=torch.arange(len(owners)))
        return SpanBatch(packed, owners, torch.from_numpy(np.concatenate(shares)), len(examples))
