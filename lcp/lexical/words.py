"""English words: finding them in text, their lemmas and how common they are."""

import unicodedata
from functools import lru_cache

import regex
import simplemma
from wordfreq import zipf_frequency

# Letters, digits and accents, with apostrophes inside (`don't`). A hyphen parts two words.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]*(?:['’]\p{L}[\p{L}\p{M}\u00ad]*)*")

_CLITIC = regex.compile(r"'(?:s|d|m|ll|re|ve)$")
_REMEMBERED_WORDS = 1 << 17


def fold(word: str) -> str:
    """The spelling to look a word up by: lower case, with no ligature, soft hyphen or curly apostrophe."""
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'").replace("\u00ad", "")


def words_in(text: str) -> list[str]:
    """The folded words of a text, with `teacher's` as `teacher` and `we'll` as `we`."""
    return [_CLITIC.sub("", fold(word)) for word in WORD.findall(text)]


@lru_cache(_REMEMBERED_WORDS)
def lemma(word: str) -> str:
    """The dictionary form of a folded word."""
    return fold(simplemma.lemmatize(word, lang="en"))


@lru_cache(_REMEMBERED_WORDS)
def zipf(word: str) -> float:
    """log10 of a word's uses in a billion words of English: 7.7 for `the`, 0 for an unknown string."""
    return zipf_frequency(word, "en")
