"""The lexicon's facts, gathered from the openly licensed sources that CREDITS.md names."""

import csv
import math
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from lcp.lexical.lexicon import Lexicon
from lcp.lexical.words import fold, lemma, words_in, zipf

Facts = dict[str, dict[str, float]]

CEFR_LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")
GLASGOW_COLUMNS = {"familiarity": "Familiarity", "age_of_acquisition": "AOA", "concreteness": "Concreteness"}


def build_lexicon(cefr_files: list[Path], glasgow_file: Path, wordnet: Any) -> Lexicon:
    facts = cefr_facts(cefr_files) | glasgow_facts(glasgow_file) | wordnet_facts(wordnet)
    # To save space, leave out the words that wordfreq never met: that alone marks them as hard.
    return Lexicon.from_facts(
        {
            fact: {word: value for word, value in values.items() if word.isalpha() and zipf(word)}
            for fact, values in facts.items()
        }
    )


def cefr_facts(files: list[Path]) -> Facts:
    """The first level at which a learner meets a word, from 6 for A1 down to 1 for C2.

    Counting down puts a word on no list, which reads as 0, next to the hardest level.
    """
    levels: dict[str, float] = {}
    for file in files:
        for row in _rows(file):
            level = len(CEFR_LEVELS) - CEFR_LEVELS.index(row["CEFR"])
            for spelling in fold(row["headword"]).split("/"):
                levels[spelling] = max(level, levels.get(spelling, 0))
    return {"cefr_level": levels}


def glasgow_facts(file: Path) -> Facts:
    """Mean ratings in tenths. Entries for single senses, such as `arm (limb)`, are averaged."""
    entries = defaultdict(list)
    for row in _rows(file):
        entries[fold(row["Word"].split()[0])].append(row)
    return {
        fact: {word: 10 * mean(float(row[column]) for row in rows) for word, rows in entries.items()}
        for fact, column in GLASGOW_COLUMNS.items()
    }


def wordnet_facts(wordnet: Any) -> Facts:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    depths: dict[str, float] = {}
    for synset in wordnet.all_synsets():
        for gloss in [synset.definition(), *synset.examples()]:
            counts["uses_in_glosses"].update(lemma(word) for word in words_in(gloss))
        for entry in synset.lemmas():
            word = fold(entry.name())
            counts["senses"][word] += 1
            counts["tagged_uses"][word] += entry.count()
            if synset.pos() == wordnet.NOUN:
                counts["noun_senses"][word] += 1
                counts["hyponyms"][word] += len(synset.hyponyms())
                depths[word] = min(synset.min_depth() + 1, depths.get(word, math.inf))
    logarithms = {
        fact: {word: 4 * math.log2(1 + count) for word, count in by_word.items()}
        for fact, by_word in counts.items()
    }
    return logarithms | {"depth": depths}


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
