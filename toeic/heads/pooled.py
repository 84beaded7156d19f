"""BERTOEIC's score (its equations 2 and 3), for any way of writing an option's input."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from torch import Tensor, nn

from toeic.heads.head import Head, add_to_grid, option_grid
from wordlab.models.backbone import Backbone
from wordlab.models.packing import Packed, pack
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens


class PooledBatch(NamedTuple):
    sequences: Packed
    cells: Tensor
    grid: Tensor


class PooledHead(Head):
    """Scores each option as W h0 + b, where h0 is the final state of its input's first token."""

    def __init__(self, backbone: Backbone, max_length: int = 64) -> None:
        super().__init__(backbone, max_length)
        self.encoder.take_pooler()
        self.scorer = nn.Linear(self.encoder.width, 1)
        nn.init.normal_(self.scorer.weight, std=0.02)

    @abstractmethod
    def inputs(self, example: Example) -> Iterator[tuple[Tokens, int]]:
        """Each option's tokens for the backbone, and where their second text begins."""

    def collate(self, examples: Sequence[Example]) -> PooledBatch:
        inputs = [list(self.inputs(example)) for example in examples]
        sequences, second_text_at = zip(*chain.from_iterable(inputs), strict=True)
        grid = option_grid([len(options) for options in inputs])
        cells = grid.flatten().isfinite().nonzero()[:, 0]
        return PooledBatch(pack(sequences, second_text_at=second_text_at), cells, grid)

    def forward(self, batch: PooledBatch) -> Tensor:
        first_states = self.encoder(batch.sequences)  # equation 2
        return add_to_grid(batch.grid, batch.cells, self.scorer(first_states)[:, 0])  # 3, before its softmax
