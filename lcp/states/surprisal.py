"""How unexpected a language model finds a phrase: word frequencies do not tell what goes together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from lcp.item import Item
from lcp.states.cache import OutputCache, cache_outputs
from wordlab.models.backbone import Backbone
from wordlab.models.packing import Packed, pack
from wordlab.models.saving import FreshModel
from wordlab.models.text_model import Example, TextModel
from wordlab.training.settings import Runtime

_LEAD = " the"  # the phrase is then read as a noun phrase in running text
_MOST_WORDS = 4
_MOST_TOKENS = 24  # of the first word, and of the others together


class PhraseBatch(NamedTuple):
    packed: Packed
    tokens: Tensor  # the one that follows each read position
    cells: Tensor  # where its surprisal goes in the flattened output


class SurprisalReader(TextModel[Item]):
    """Gives [examples, 1, 2]: the surprisal in nats of the first word, and of the others after it."""

    causal_lm = True

    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone, 3 * _MOST_TOKENS)
        (self._lead,) = self.tokenizer.ids([_LEAD])

    def encode(self, records: Sequence[Item]) -> list[list[list[int]]]:
        words = list(map(_words, records))
        firsts = self.tokenizer.ids([f" {first}" for first, *_ in words])
        others = self.tokenizer.ids([f" {' '.join(others)}" for _, *others in words])
        return [[piece[:_MOST_TOKENS] for piece in pair] for pair in zip(firsts, others, strict=True)]

    def collate(self, examples: Sequence[Example]) -> PhraseBatch:
        phrases = [np.concatenate(example) for example in examples]
        shown = [np.concatenate([self._lead, phrase[:-1]]) for phrase in phrases]
        read = [(row, at) for row, ids in enumerate(shown) for at in range(len(self._lead) - 1, len(ids))]
        lengths = torch.tensor([len(piece) for example in examples for piece in example])
        tokens = torch.from_numpy(np.concatenate(phrases)).long()
        return PhraseBatch(pack(shown, read), tokens, torch.repeat_interleave(lengths))

    def forward(self, batch: PhraseBatch) -> Tensor:
        surprisals = cross_entropy(self.encoder(batch.packed).float(), batch.tokens, reduction="none")
        sums = surprisals.new_zeros(2 * len(batch.packed.owners)).index_add(0, batch.cells, surprisals)
        return sums.view(-1, 1, 2)


def prepare_surprisals(backbone: Backbone, items: Sequence[Item], runtime: Runtime, folder: Path) -> Path:
    phrases = [item for item in items if item.is_multiword]
    source = FreshModel(partial(SurprisalReader), backbone)
    return cache_outputs(source, ["surprisal"], 0, phrases, runtime, folder)


class Surprisals:
    """From phrases to the surprisal of the first word, the mean of the others', and the sum of the two."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._cache = OutputCache(folder, runtime, lambda outputs: outputs[:, 0])

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        first, others = self._cache(items).T
        each_other = others / np.array([len(_words(item)) - 1 for item in items], np.float32)
        return np.column_stack([first, each_other, first + each_other])


def _words(item: Item) -> list[str]:
    return item.spelling.split()[:_MOST_WORDS]
