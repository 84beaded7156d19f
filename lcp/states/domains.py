"""Which of the training data's corpora a sentence is like, by naive Bayes. New text needs no `corpus`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from lcp.item import Item
from lcp.lexical.words import words_in

_MOST_DOMAINS = 8
_FEWEST_SENTENCES = 50
_SMOOTHING = 0.5


@dataclass(frozen=True)
class Domains:
    words: np.ndarray  # UTF-8, one to a line
    log_likelihoods: np.ndarray  # [words, domains]

    @classmethod
    def fit(cls, items: Sequence[Item]) -> "Domains | None":
        """None unless the items name two corpora or more, each with enough sentences."""
        sentences = sorted(
            {(item.corpus, item.sentence) for item in items if item.corpus and not item.is_bare}
        )
        sizes = Counter(corpus for corpus, _ in sentences).most_common(_MOST_DOMAINS)
        counts = [
            Counter(word for corpus, sentence in sentences if corpus == name for word in words_in(sentence))
            for name, size in sizes
            if size >= _FEWEST_SENTENCES
        ]
        words = sorted(set().union(*counts))
        if len(counts) < 2 or not words:
            return None
        table = _SMOOTHING + np.array([[count[word] for count in counts] for word in words])
        return cls(np.frombuffer("\n".join(words).encode(), np.uint8), np.log(table / table.sum(axis=0)))

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        """Each domain's probability, less an even share: all 0 where there is nothing to go by."""
        known = {sentence: self._evidence(sentence) for sentence in {item.sentence for item in items}}
        evidence = np.array([known[item.sentence] * (not item.is_bare) for item in items])
        return softmax(evidence, axis=1) - 1 / evidence.shape[1]

    def _evidence(self, sentence: str) -> np.ndarray:
        rows = [self._rows[word] for word in words_in(sentence) if word in self._rows]
        # A sentence's words are not independent, so their plain sum would be sure of any text.
        return self.log_likelihoods[rows].sum(axis=0) / max(len(rows), 1) ** 0.5

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words.tobytes().decode().split("\n"))}
