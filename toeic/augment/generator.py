"""Making a set of questions with any strategy, from the sentences that are not held out."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from toeic.augment.augmented_set import AugmentedSet
from toeic.augment.corpus import Corpus
from toeic.augment.sentences import SENTENCE_BREAK
from toeic.augment.strategies import Strategy
from toeic.augment.tagged import TaggedCorpus, key_of
from toeic.question import Question, bare
from wordlab.core.checks import Rule, check_settings

_LONGEST_RUN = 6  # of pieces of a held-out text that are tried as one sentence
# Unlike `Whole`, it takes 1e5 and NumPy's integers.
_SIZE = Rule("a whole number, 0 or more", lambda size: size >= 0 and size % 1 == 0)


def generate(
    corpus: Corpus,
    strategy: Strategy,
    size: Annotated[int, _SIZE, "The number of questions"],
    seed: int,
    held_out: Sequence[Question] = (),
) -> AugmentedSet:
    """Make `size` questions, none of them from a sentence of the `held_out` questions."""
    check_settings(generate, {"size": size})
    tagged = corpus.tagged()
    return strategy.questions(tagged, held_out_sentences(tagged, held_out), int(size), seed)


def held_out_sentences(corpus: TaggedCorpus, questions: Sequence[Question]) -> np.ndarray:
    """Mark the sentences that are one of the questions with an option filled in, or are within one."""
    texts = set()
    for question in questions:
        for option in question.options:
            # Not every break ends a sentence ("Mr. Kim"), so runs of neighbouring pieces count too.
            pieces = [bare(piece) for piece in SENTENCE_BREAK.split(question.filled(option))]
            texts.add("".join(pieces))
            for first in range(len(pieces)):
                texts.update("".join(pieces[first : first + run + 1]) for run in range(_LONGEST_RUN))
    return np.isin(corpus.sentence_keys, np.frombuffer(b"".join(map(key_of, texts)), np.uint64))
