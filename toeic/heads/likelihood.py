"""Heads that add up a language model's log-probabilities. They have no weights, so they work untrained."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from toeic.heads.head import Head, add_to_grid, option_grid
from toeic.question import MOST_OPTIONS, Question
from toeic.question_type import takes_a_sentence
from wordlab.models.packing import Packed, pack
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens

TOKEN_BYTES = np.dtype(np.int32).itemsize


class LikelihoodBatch(NamedTuple):
    sequences: Packed
    reads: Tensor  # for each term: the position that predicts a token,
    tokens: Tensor  # the token,
    cells: Tensor  # the option,
    signs: Tensor  # and whether the term is added or taken away
    grid: Tensor


class LikelihoodHead(Head):
    """An example is the left and the right context, and then each option.

    Identical inputs run once. Among whole sentences a plain sum would pick the shortest. Each is fluent
    alone, so it is scored by how much likelier the passage makes it: its sum in context, less its sum alone.
    """

    works_untrained = True
    length_bonus = 0.0  # for each token of an option that is not a sentence

    @abstractmethod
    def terms(self, left: bytes, option: Tokens, right: bytes) -> Iterator[tuple[bytes, int, int]]:
        """What is summed for an option: an input, the position read in it, and the token wanted there.

        Inputs are the bytes of their tokens, which are quick to join and to compare.
        """

    def features(self, records: Sequence[Question]) -> list[list[bool]]:
        return [[takes_a_sentence(question)] for question in records]

    def collate(self, examples: Sequence[Example]) -> LikelihoodBatch:
        sequences: dict[bytes, int] = {}
        positions: dict[tuple[int, int], int] = {}
        evidence = []
        bonuses = np.zeros((len(examples), MOST_OPTIONS), dtype=np.float32)
        for row, example in enumerate(examples):
            (left, right, *options), (are_sentences,) = example, example.features
            frames = [(left.tobytes(), right.tobytes(), 1), *([(b"", b"", -1)] if are_sentences else [])]
            for (start, end, sign), (column, option) in product(frames, enumerate(options)):
                bonuses[row, column] += sign * self.length_bonus * len(option)
                for filled, place, token in self.terms(start, option, end):
                    sequence = sequences.setdefault(filled, len(sequences))
                    read = positions.setdefault((sequence, place), len(positions))
                    evidence.append((read, token, row * MOST_OPTIONS + column, sign))
        packed = pack([np.frombuffer(sequence, dtype=np.int32) for sequence in sequences], list(positions))
        reads, tokens, cells, signs = torch.from_numpy(np.array(evidence).T.copy())
        grid = option_grid([len(example) - 2 for example in examples]) + torch.from_numpy(bonuses)
        return LikelihoodBatch(packed, reads, tokens, cells, signs, grid)

    def forward(self, batch: LikelihoodBatch) -> Tensor:
        log_probabilities = self.encoder(batch.sequences).float().log_softmax(-1)
        return add_to_grid(
            batch.grid, batch.cells, batch.signs * log_probabilities[batch.reads, batch.tokens]
        )
