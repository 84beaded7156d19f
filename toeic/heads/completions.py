"""A question's completed texts as tokens, split into what they share and what each option brings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from toeic.question import BLANK, GAP, Question
from wordlab.models.tokenizer import Tokenizer

# Stands for a passage's other blank, until its token is swapped for a mask.
_ANY_WORD = "a"
# Text further from the blank than this many characters for each wanted token is not tokenised.
_LONGEST_TOKEN = 16


class Completions(NamedTuple):
    """`left + options[i] + right` are the tokens of the text with option i in place."""

    left: list[int]
    right: list[int]
    options: list[list[int]]


def complete(
    tokenizer: Tokenizer, questions: Sequence[Question], reach: int, mask_gaps: bool = False
) -> list[Completions]:
    """Whole texts are tokenised, since a tokenizer may spell a piece of one differently on its own.

    A token that an option shares with its neighbours, as in `work___`, counts as the option's. `reach` is the
    most tokens that are wanted on either side.
    """
    contexts = [_context(question, reach * _LONGEST_TOKEN, mask_gaps) for question in questions]
    texts = [
        [_joined(before, option, after) for option in question.options]
        for question, (before, after) in zip(questions, contexts, strict=True)
    ]
    # Offsets are slow, and one text's are enough to find the blank.
    firsts = tokenizer.with_offsets([own[0].replace(GAP, _ANY_WORD) for own in texts])
    others = iter(tokenizer.ids([text.replace(GAP, _ANY_WORD) for own in texts for text in own[1:]]))
    split = []
    for (before, after), (text, *more), first in zip(contexts, texts, firsts, strict=True):
        ids, offsets = first.ids, first.offsets
        rows = [ids, *(next(others) for _ in more)]
        start = bisect_right(offsets, len(before.removesuffix(" ")), key=lambda span: span[1])
        end = bisect_left(offsets, len(text) - len(after), key=lambda span: span[0])
        left = _shared([row[:start] for row in rows])
        right = min(_shared([row[left:][::-1] for row in rows]), len(ids) - end)
        options = [row[left : len(row) - right] for row in rows]
        for gap in re.finditer(GAP, text):
            if (place := first.char_to_token(gap.start())) is not None:
                ids[place] = tokenizer.mask_id
        split.append(Completions(ids[:left], ids[len(ids) - right :], options))
    return split


def _shared(rows: list[list[int]]) -> int:
    """How many tokens all the rows begin with. The first and the last in order differ the soonest."""
    first, last = min(rows), max(rows)
    return next((place for place, token in enumerate(first) if token != last[place]), len(first))


def _context(question: Question, characters: int, keep_gaps: bool) -> tuple[str, str]:
    before, after = question.before[-characters:], question.after[:characters]
    return (before, after) if keep_gaps else (before.replace(GAP, BLANK), after.replace(GAP, BLANK))


def _joined(before: str, option: str, after: str) -> str:
    if option or after[:1].isalnum():
        return before + option + after
    # "No word" leaves no second space behind.
    return before.removesuffix(" ") + after if before else after.lstrip()
