"""The members' lexical features: the built-in model's, and after them word shape, word parts and norms."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean

import numpy as np
from wordfreq import top_n_list

from lcp.item import Item
from lcp.lexical.features import FEATURES, Featurizer, prefix_zipf, rarest_first
from lcp.lexical.lexicon import Lexicon
from lcp.lexical.norms import NORMS
from lcp.lexical.words import lemma, words_in, zipf

SHAPE = (
    "mean_letter_surprisal",
    "peak_letter_surprisal",
    "total_letter_surprisal",
    "start_zipf",  # of the commonest word that it starts with: `sheep` in `sheepfold`
    "end_zipf",
    "compound_zipf",  # of the rarer half, where it is two words joined
    "plural_lead",  # how much commoner the plural is than the lemma
    "verb_lead",
    "five_letter_zipf",
)
TARGET = ("first_word_lead", "characters", "share_of_capitals", "is_capitalised", "mean_zipf")

_SPELLING_MODEL_WORDS = 30_000
_LONGEST_PART = 20  # letters; it keeps a long run of them from taking quadratic time


class WideFeaturizer:
    def __init__(self, lexicon: Lexicon, norms: Lexicon | None) -> None:
        self._narrow, self._norms = Featurizer(lexicon), norms
        self._word = lru_cache(1 << 17)(self._describe_word)
        of_a_word = (*SHAPE, *(NORMS if norms else ()))
        of_words = (f"{place}_{name}" for place in ("rarest", "second") for name in of_a_word)
        self.names = (*FEATURES, *of_words, *TARGET)

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        extra = np.array([self._describe_target(item.spelling) for item in items], np.float32)
        return np.hstack([self._narrow(items), extra])

    def _describe_target(self, target: str) -> list[float]:
        words = rarest_first(target)
        frequencies = [zipf(word) for word in words_in(target) or words]
        return [
            *self._word(words[0]),
            *self._word(words[:2][-1]),
            frequencies[0] - frequencies[-1],
            len(target),
            sum(map(str.isupper, target)) / len(target),
            target[0].isupper(),
            fmean(frequencies),
        ]

    def _describe_word(self, word: str) -> list[float]:
        base, surprisals = lemma(word), letter_surprisals(word)
        cuts = range(1, len(word) if len(word) <= 2 * _LONGEST_PART else 0)
        parts = [(word[:cut], word[cut:]) for cut in cuts]
        norms = np.maximum(self._norms.look_up(word), self._norms.look_up(base)) if self._norms else ()
        return [
            fmean(surprisals),
            max(surprisals),
            sum(surprisals),
            max((zipf(start) for start, end in parts if len(start) >= 4 and len(end) >= 2), default=0),
            max((zipf(end) for start, end in parts if len(start) >= 2 and len(end) >= 4), default=0),
            max((min(map(zipf, pair)) for pair in parts if min(map(len, pair)) >= 3), default=0),
            zipf(f"{base}s") - zipf(base),
            max(zipf(base + ending) for ending in ("d", "ed", "ing")) - zipf(base),
            prefix_zipf(word[:5]),
            *norms,
        ]


def letter_surprisals(word: str) -> list[float]:
    """How unexpected each letter, and the word's end, is after the two letters before it."""
    triples, pairs = _letter_counts()
    return [-math.log((triples[triple] + 0.1) / (pairs[triple[:2]] + 3)) for triple in _triples(word)]


def _triples(word: str) -> list[str]:
    padded = f"^^{word}$"
    return [padded[start : start + 3] for start in range(len(word) + 1)]


@cache
def _letter_counts() -> tuple[Counter[str], Counter[str]]:
    triples = [triple for word in top_n_list("en", _SPELLING_MODEL_WORDS) for triple in _triples(word)]
    return Counter(triples), Counter(triple[:2] for triple in triples)
