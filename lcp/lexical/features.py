"""What the lexical model sees of an item: its words, how they are written, and the sentence around them."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from wordfreq import get_frequency_dict, zipf_frequency

from lcp.item import Item
from lcp.lexical.lexicon import FACTS, Lexicon
from lcp.lexical.words import WORD, fold, lemma, words_in, zipf

# An English word that turns up in other languages' text is a loan or a cognate, and so better known.
OTHER_LANGUAGES = ("de", "fr", "sv")

WORD_FEATURES = (
    "zipf",
    "lemma_zipf",
    "family_zipf",
    "stem_zipf",
    "is_inflected",
    "letters",
    "syllables",
    *(f"{language}_zipf" for language in OTHER_LANGUAGES),
    *FACTS,
)
FEATURES = (
    *(f"rarest_{name}" for name in WORD_FEATURES),
    *(f"second_{name}" for name in WORD_FEATURES),  # a single word fills both places
    "is_phrase",
    "is_acronym",
    "is_name",
    "context_length",
    "context_zipf",
    "context_letters",
    "context_cefr_level",
)

_CONTEXT_MEANS = [WORD_FEATURES.index(name) for name in ("zipf", "letters", "cefr_level")]
_CEFR_LEVEL = WORD_FEATURES.index("cefr_level")


@dataclass(frozen=True)
class _Sentence:
    length: int
    totals: np.ndarray  # of _CONTEXT_MEANS
    first_word_start: int
    is_all_capitals: bool


class Featurizer:
    """Turns items into rows of FEATURES. The context is NaN for a word that stands alone."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        # A text asks about each of its words and sentences many times.
        self._word = lru_cache(1 << 17)(self._describe_word)
        self._sentence = lru_cache(1 << 10)(self._describe_sentence)

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        return np.array([self._describe_item(item) for item in items], np.float32).reshape(-1, len(FEATURES))

    def _describe_item(self, item: Item) -> np.ndarray:
        words = rarest_first(item.token)
        rarest, second = self._word(words[0]), self._word(words[:2][-1])
        sentence = self._sentence(item.sentence)

        # Capitals on a learners' word (`NOT`, `Chapter`) are emphasis or a heading.
        capitals_count = not (rarest[_CEFR_LEVEL] or sentence.is_all_capitals)
        is_acronym = capitals_count and item.token.isupper() and len(item.token) > 1
        is_name = capitals_count and item.token[:1].isupper() and item.start > sentence.first_word_start

        context = np.full(1 + len(_CONTEXT_MEANS), np.nan)
        if (others := sentence.length - len(words)) > 0:
            context[0] = math.log(others)
            context[1:] = (sentence.totals - self._totals(words)) / others
        return np.concatenate([rarest, second, [len(words) > 1, is_acronym, is_name], context])

    def _describe_word(self, word: str) -> np.ndarray:
        base = lemma(word)
        return np.array(
            [
                zipf(word),
                max(zipf(word), zipf(base)),
                prefix_zipf(base),
                prefix_zipf(base[: max(4, len(base) - 3)]),
                base != word,
                len(word),
                len(re.findall("[aeiouy]+", base)),
                *(zipf_frequency(base, language) for language in OTHER_LANGUAGES),
                *np.maximum(self._lexicon.look_up(word), self._lexicon.look_up(base)),
            ]
        )

    def _describe_sentence(self, sentence: str) -> _Sentence:
        words, first = words_in(sentence), WORD.search(sentence)
        return _Sentence(
            length=len(words),
            totals=self._totals(words),
            first_word_start=first.start() if first else 0,
            is_all_capitals=len(words) > 1 and sentence.isupper(),
        )

    def _totals(self, words: Sequence[str]) -> np.ndarray:
        return sum(map(self._word, words), np.zeros(len(WORD_FEATURES)))[_CONTEXT_MEANS]


def rarest_first(target: str) -> list[str]:
    return sorted(words_in(target), key=zipf) or [fold(target)]


def prefix_zipf(prefix: str) -> float:
    """The Zipf frequency of all the words that start with `prefix`: `cleanness` is rare, `clean…` is not."""
    words, running_total = _alphabetical_frequencies()
    first, last = bisect_left(words, prefix), bisect_left(words, prefix + "\U0010ffff")
    return math.log10(1 + 1e9 * (running_total[last] - running_total[first]))


@cache
def _alphabetical_frequencies() -> tuple[list[str], np.ndarray]:
    frequencies = get_frequency_dict("en", "best")  # spelt as wordfreq calls it, to share its cache
    words = sorted(frequencies)
    return words, np.cumsum([0, *map(frequencies.__getitem__, words)])
