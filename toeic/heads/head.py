"""What every head has in common."""

from collections.abc import Sequence

import torch
from torch import Tensor

from toeic.heads.completions import Completions, complete
from toeic.question import MOST_OPTIONS, Question
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.text_model import TextModel

# An option of n tokens costs the mask head n passes.
_MOST_OPTION_TOKENS = 128
_LEAST_CONTEXT = 16


class Head(TextModel[Question]):
    """`forward` gives [questions, MOST_OPTIONS] scores for a softmax, with -inf where there is no option."""

    temperature: Tensor  # divides the scores, to calibrate their softmax

    def __init__(self, backbone: Backbone, max_length: int) -> None:
        super().__init__(backbone, max_length)
        self.register_buffer("temperature", torch.ones(()))
        self.most_option_tokens = min(_MOST_OPTION_TOKENS, self.encoder.max_length // 2)

    def completions(self, questions: Sequence[Question]) -> list[Completions]:
        """A masked LM sees a mask in each of a passage's other blanks."""
        reach = max(self.max_length, _LEAST_CONTEXT)
        return complete(self.tokenizer, questions, reach, mask_gaps=self.masked_lm)

    def option_tokens(self, questions: Sequence[Question]) -> list[list[list[int]]]:
        return [completed.options for completed in self.completions(questions)]

    def refusal(self, options: Sequence[Sequence[int]]) -> str | None:
        """Why a question with these options cannot be scored, if it cannot."""
        longest = max(map(len, options))
        if longest > self.most_option_tokens:
            return f"an option has {longest} tokens, and the limit is {self.most_option_tokens}"
        return None

    def cut(
        self, question: Question, left: list[int], right: list[int], options: list[list[int]], reserved: int
    ) -> tuple[list[int], list[int]]:
        """The context nearest to the blank that fits beside the longest option and `reserved` more tokens."""
        if cause := self.refusal(options):
            raise WordLabError(f"Question {question.id}: {cause}.")
        room = max(self.max_length - reserved - max(map(len, options)), _LEAST_CONTEXT)
        kept_left = min(len(left), max(room // 2, room - len(right)))
        return left[len(left) - kept_left :], right[: room - kept_left]


def option_grid(counts: Sequence[int]) -> Tensor:
    """The scores before any evidence: 0 for each of a question's options, then -inf."""
    absent = torch.arange(MOST_OPTIONS) >= torch.tensor(counts)[:, None]
    return torch.zeros(absent.shape).masked_fill(absent, -torch.inf)


def add_to_grid(grid: Tensor, cells: Tensor, evidence: Tensor) -> Tensor:
    """`cells` holds, for each piece of evidence, question * MOST_OPTIONS + option."""
    return grid.flatten().float().index_add(0, cells, evidence.float()).view_as(grid)
