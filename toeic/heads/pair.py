"""BERTOEIC's model (its section 3.2)."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from toeic.heads.pooled import PooledHead
from toeic.question import BLANK, GAP, Question
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens


class PairHead(PooledHead):
    """Reads `[CLS] question [SEP] option [SEP]` for each option."""

    def option_tokens(self, questions: Sequence[Question]) -> list[list[list[int]]]:
        # Byte-level BPE spells a word differently after a space.
        spelt = [
            " " + option if option and question.before[-1:].isspace() else option
            for question in questions
            for option in question.options
        ]
        tokens = iter(self.tokenizer.ids(spelt))
        return [[next(tokens) for _ in question.options] for question in questions]

    def encode(self, records: Sequence[Question]) -> list[list[list[int]]]:
        """The question, then each option."""
        tokenizer = self.tokenizer
        special = len(tokenizer.opening) + len(tokenizer.separator) + len(tokenizer.closing)
        texts = tokenizer.with_offsets([question.text for question in records])
        encoded = []
        for question, text, options in zip(records, texts, self.option_tokens(records), strict=True):
            query = text.ids
            if special + len(query) + max(map(len, options)) > self.max_length:
                blank_at = len(question.before.replace(GAP, BLANK))
                start = bisect_right(text.offsets, blank_at, key=lambda span: span[1])
                end = bisect_left(text.offsets, blank_at + len(BLANK), key=lambda span: span[0])
                left, right = self.cut(question, query[:start], query[end:], options, special + end - start)
                query = left + query[start:end] + right
            encoded.append([query, *options])
        return encoded

    def shape(self, example: Example) -> tuple[int, int]:
        return len(example[0]), len(example) - 1

    def inputs(self, example: Example) -> Iterator[tuple[Tokens, int]]:
        query, *options = example
        start = np.concatenate([self.tokenizer.opening, query, self.tokenizer.separator])
        for option in options:
            yield np.concatenate([start, option, self.tokenizer.closing]), len(start)  # equation 1
