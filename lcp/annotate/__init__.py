"""Scoring every word of a running text in its own sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simplemma import split_sentences

from lcp.item import Item
from lcp.lexical.words import WORD, lemma, words_in
from lcp.predictor import Predictor
from wordlab.errors import WordLabError

MAX_CHARACTERS = 2_000_000  # about 350,000 words, a very long novel
TABLE_COLUMNS = ("id", "paragraph", "token", "lemma", "prediction", "low", "high", "start", "sentence")

# A model reads the sentence once for each word, so a text with no full stops would take quadratic time.
_CONTEXT = re.compile(r"\S.{0,999}(?!\S)|\S{1,1000}")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|\bwww\.|\w@\w)\S*")


@dataclass(frozen=True, slots=True)
class ScoredWord:
    item: Item
    paragraph: int  # from 1
    offset: int  # in the paragraph
    lemma: str
    score: float
    low: float | None
    high: float | None

    def as_row(self) -> dict[str, Any]:
        item, estimate = self.item, (self.score, self.low, self.high)
        values = (item.id, self.paragraph, item.token, self.lemma, *estimate, item.start, item.sentence)
        return dict(zip(TABLE_COLUMNS, values, strict=True))


@dataclass(frozen=True)
class Annotation:
    model_name: str
    paragraphs: Sequence[str]
    words: Sequence[ScoredWord]
    coverage: float | None  # of the words' intervals, if they have any

    @property
    def columns(self) -> list[str]:
        return [name for name in TABLE_COLUMNS if self.coverage or name not in ("low", "high")]

    def hardest(self, count: int) -> list[tuple[ScoredWord, int]]:
        """The hardest lemmas, each as its hardest occurrence and the number of times it occurs."""
        by_lemma = defaultdict(list)
        for word in self.words:
            by_lemma[word.lemma].append(word)
        peaks = [(max(words, key=lambda word: word.score), len(words)) for words in by_lemma.values()]
        return sorted(peaks, key=lambda peak: -peak[0].score)[:count]


def check_length(text: str, name: str = "The text") -> None:
    if len(text) > MAX_CHARACTERS:
        raise WordLabError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it into parts."
        )


def annotate(text: str, predictor: Predictor) -> Annotation:
    """Score the words of `text`. Numbers and web or email addresses are not words."""
    check_length(text)
    paragraphs = split_paragraphs(text)
    items: list[Item] = []
    places = []
    for number, paragraph in enumerate(paragraphs, 1):
        for offset, sentence in _sentences(paragraph):
            for start, token in _words(sentence):
                items.append(Item(str(len(items) + 1), sentence, token, start))
                places.append((number, offset + start))
    if not items:
        raise WordLabError("The text has no words to score.")
    words = [
        ScoredWord(item, number, offset, lemma(words_in(item.token)[0]), *estimate.rounded())
        for item, (number, offset), estimate in zip(items, places, predictor.estimate(items), strict=True)
    ]
    return Annotation(predictor.name, paragraphs, words, predictor.coverage)


def split_paragraphs(text: str) -> list[str]:
    """Split at empty lines. A paragraph keeps its line breaks, and other spacing becomes one space."""
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.split(r"\n{2,}", lines.strip())


def _sentences(paragraph: str) -> Iterator[tuple[int, str]]:
    unwrapped = paragraph.replace("\n", " ")
    end = 0
    for sentence in split_sentences(unwrapped, lang="en"):
        start = unwrapped.index(sentence, end)
        end = start + len(sentence)
        for part in _CONTEXT.finditer(sentence):
            yield start + part.start(), part.group().rstrip()


def _words(sentence: str) -> Iterator[tuple[int, str]]:
    without_addresses = _ADDRESS.sub(lambda address: " " * len(address.group()), sentence)
    for match in WORD.finditer(without_addresses):
        if match.group()[0].isalpha():  # so `1990s` and `3rd` are numbers, and `B12` is a word
            yield match.start(), match.group()
