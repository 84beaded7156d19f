"""Mask scoring: how likely a masked language model finds each option in the blank."""

from collections.abc import Iterator, Sequence

import numpy as np

from toeic.heads.likelihood import TOKEN_BYTES, LikelihoodHead
from toeic.question import Question
from wordlab.core.checks import Count, Flag, Number
from wordlab.models.backbone import Backbone
from wordlab.models.text_model import Example
from wordlab.models.tokenizer import Tokens


class MaskHead(LikelihoodHead):
    """Puts one mask for each of an option's tokens, reveals them left to right, and sums log-probabilities.

    Four options of one token cost one pass, as do all such blanks of a passage. The sum favours short
    options, and `length_bonus` makes up for that. Fitted for RoBERTa and ModernBERT, it is 1.5 to 1.9.
    """

    masked_lm = True

    def __init__(
        self,
        backbone: Backbone,
        max_length: int = 512,
        length_bonus: Number = 1.8,
        freeze_embeddings: Flag = True,
        trained_layers: Count | None = None,
    ) -> None:
        super().__init__(backbone, max_length)
        self.length_bonus = length_bonus
        # They are also the output layer: a third of a base model, and most of an optimiser step.
        self.encoder.transformer.get_input_embeddings().requires_grad_(not freeze_embeddings)
        if trained_layers is not None:
            self.encoder.train_only_top(trained_layers)
        self._mask = np.int32(self.tokenizer.mask_id).tobytes()

    def encode(self, records: Sequence[Question]) -> list[list[list[int]]]:
        special = len(self.tokenizer.opening) + len(self.tokenizer.closing)
        encoded = []
        for question, (left, right, options) in zip(records, self.completions(records), strict=True):
            left, right = self.cut(question, left, right, options, special)
            # "No word" has no token to score, so every option takes on the token beside the blank.
            if not all(options):
                if right and right[0] != self.tokenizer.mask_id:
                    options, right = [option + right[:1] for option in options], right[1:]
                else:
                    options, left = [left[-1:] + option for option in options], left[:-1]
            encoded.append([left, right, *options])
        return encoded

    def shape(self, example: Example) -> tuple[int, int]:
        left, right, *options = example
        return len(left) + len(right), 1 + sum(len(option) for option in options if len(option) > 1)

    def terms(self, left: bytes, option: Tokens, right: bytes) -> Iterator[tuple[bytes, int, int]]:
        start, end = self.tokenizer.opening.tobytes() + left, right + self.tokenizer.closing.tobytes()
        for shown, token in enumerate(option.tolist()):
            filled = start + option[:shown].tobytes() + self._mask * (len(option) - shown) + end
            yield filled, len(start) // TOKEN_BYTES + shown, token
