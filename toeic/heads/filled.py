"""Our variant of BERTOEIC's model, which reads each option in its place."""

from collections.abc import Iterator, Sequence

import numpy as np

from toeic.heads.pooled import PooledHead
from toeic.question import Question
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens


class FilledHead(PooledHead):
    """Reads `[CLS] the sentence with the option in the blank [SEP]` for each option.

    A backbone already knows which sentences read well, so this learns from few questions. The pair head must
    first learn that the option belongs in the blank.
    """

    def encode(self, records: Sequence[Question]) -> list[list[list[int]]]:
        """The left and the right context, then each option."""
        special = len(self.tokenizer.opening) + len(self.tokenizer.closing)
        return [
            [*self.cut(question, left, right, options, special), *options]
            for question, (left, right, options) in zip(records, self.completions(records), strict=True)
        ]

    def shape(self, example: Example) -> tuple[int, int]:
        left, right, *options = example
        return len(left) + len(right) + max(map(len, options)), len(options)

    def inputs(self, example: Example) -> Iterator[tuple[Tokens, int]]:
        left, right, *options = example
        for option in options:
            tokens = np.concatenate([self.tokenizer.opening, left, option, right, self.tokenizer.closing])
            yield tokens, len(tokens)
