"""The ways of choosing wrong options (BERTOEIC, section 3.1)."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from toeic.augment.augmented_set import AugmentedSet
from toeic.augment.drawing import draw_questions
from toeic.augment.tagged import TaggedCorpus
from toeic.augment.words import PROPER_NOUN_TAGS, Word


@dataclass(frozen=True)
class Strategy:
    """Sorts words into groups. A question's four options come from one group.

    A new strategy sets `name` and implements `groups`. `questions` does the rest, guarantees included.
    """

    name: ClassVar[str] = "custom"

    def groups(self, word: Word) -> Iterable[Hashable]:
        """A key for each group that `word` belongs to. A word in no group is never blanked or offered."""
        raise NotImplementedError(f"{type(self).__name__} must implement groups(word).")

    def parts(self) -> tuple["Strategy"] | tuple["Strategy", "Strategy"]:
        """The strategies that take turns to make the questions."""
        return (self,)

    def questions(self, corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int) -> AugmentedSet:
        """`size` questions, none from a sentence that `barred` marks."""
        return draw_questions(self.name, self.parts(), corpus, barred, size, seed)

    def promised(self, corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int) -> int | None:
        """The size, roughly checked, if making the questions takes a model: a dry run loads none."""
        return None


@dataclass(frozen=True)
class RandomStrategy(Strategy):
    """The paper's baseline: any three other words."""

    name: ClassVar[str] = "random"

    def groups(self, word: Word) -> Iterable[Hashable]:
        return ["any"]


@dataclass(frozen=True)
class PosStrategy(Strategy):
    """Vocabulary questions: three other words with the answer's part of speech."""

    name: ClassVar[str] = "pos"
    # The paper's list, then the same classes as they are called in CoNLL-U without Penn tags.
    EXCLUDED: ClassVar[frozenset[str]] = PROPER_NOUN_TAGS.union(
        ["TO", "SYM", "UH", "WP$", "LS", "``", "''", "CD"], ["NUM", "INTJ", "PART", "_"]
    )

    def groups(self, word: Word) -> Iterable[Hashable]:
        return [word.tag] if self.EXCLUDED.isdisjoint(word.tag.split("+")) else []


@dataclass(frozen=True)
class LemmaStrategy(Strategy):
    """Grammar questions: three other forms of one of the answer's lemmas."""

    name: ClassVar[str] = "lemma"

    def groups(self, word: Word) -> Iterable[Hashable]:
        return word.lemmas


@dataclass(frozen=True)
class MixedStrategy(Strategy):
    """Vocabulary and grammar questions in turn."""

    name: ClassVar[str] = "mixed"

    def parts(self) -> tuple[Strategy, Strategy]:
        return PosStrategy(), LemmaStrategy()


# The paper's, which need no model.
STRATEGIES: dict[str, type[Strategy]] = {
    strategy.name: strategy for strategy in (RandomStrategy, PosStrategy, LemmaStrategy, MixedStrategy)
}
