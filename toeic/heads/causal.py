"""Causal scoring: how likely a left-to-right language model finds the text with each option in place."""

from collections.abc import Iterator, Sequence

import numpy as np

from toeic.heads.likelihood import TOKEN_BYTES, LikelihoodHead
from toeic.question import Question
from wordlab.models.backbone import Backbone
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens

# Most tokens reach the vocabulary here, so a batch holds fewer of them than the mask head's.
_LOGITS_SURCHARGE = 3


class CausalHead(LikelihoodHead):
    """Sums the log-probabilities of an option and of the text after it.

    Unlike masks, this does not give away the option's length, and it sees its effect on the words after it.
    """

    causal_lm = True

    def __init__(self, backbone: Backbone, max_length: int = 64) -> None:
        super().__init__(backbone, max_length)
        self._opening = self.tokenizer.start(self.encoder.transformer.config).tobytes()

    def encode(self, records: Sequence[Question]) -> list[list[list[int]]]:
        encoded = []
        for question, (left, right, options) in zip(records, self.completions(records), strict=True):
            left, right = self.cut(question, left, right, options, len(self._opening) // TOKEN_BYTES)
            if not right and not all(options):  # "no word" needs a token to be scored by
                options, left = [left[-1:] + option for option in options], left[:-1]
            encoded.append([left, right, *options])
        return encoded

    def shape(self, example: Example) -> tuple[int, int]:
        left, right, *options = example
        return len(left) + len(right) + max(map(len, options)), _LOGITS_SURCHARGE * len(options)

    def terms(self, left: bytes, option: Tokens, right: bytes) -> Iterator[tuple[bytes, int, int]]:
        wanted = option.tobytes() + right
        shown = (self._opening + left + wanted)[:-TOKEN_BYTES]
        first_read = len(self._opening + left) // TOKEN_BYTES - 1
        for place, token in enumerate(np.frombuffer(wanted, np.int32).tolist(), first_read):
            yield shown, place, token
