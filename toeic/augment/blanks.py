"""Finding the places for a blank in a batch of sentences: the work that is spread over the cores."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from toeic.augment.sentences import Sentence, split, tag
from toeic.augment.tagged import ARRAYS, key_of
from toeic.augment.words import LOOKS_LIKE_A_BLANK, STANDS_ALONE, Form, form_of
from toeic.question import bare

_MAX_CHARACTERS = np.iinfo(np.uint16).max
_TWO_WORDS = re.compile(r"^[\W\d_]*+\S++\s[\W\d_]*+\w")  # numbers do not count: "Luke 23:34." has one
_form_of = functools.lru_cache(2**16)(form_of)
_bare = functools.lru_cache(2**16)(bare)


class Entry(NamedTuple):
    form: Form
    tag: str
    lemma: str | None  # None leaves it to WordNet


class FoundBlanks(NamedTuple):
    arrays: dict[str, np.ndarray]  # ARRAYS, and "stems": by blank, the hash of the bare text around it
    lexicon: list[Entry]  # what this batch's "entries" refer to
    skipped: Counter[str]


def find_blanks(passages: Sequence[str | Sentence], max_tokens: int) -> FoundBlanks:
    skipped: Counter[str] = Counter()
    sentences = []
    for passage in passages:
        for sentence in split(passage) if isinstance(passage, str) else [passage]:
            if fault := _fault(sentence, max_tokens):
                skipped[fault] += 1
            else:
                sentences.append(sentence)
    if untagged := [sentence for sentence in sentences if not sentence.tags]:
        tagged = iter(tag(untagged))
        sentences = [sentence if sentence.tags else next(tagged) for sentence in sentences]

    lexicon: dict[tuple[Form, str, str | None], int] = {}
    starts: list[int] = []
    entries, stems, keys, counts = [], [], [], []
    for sentence in sentences:
        letters = bare(sentence.text)
        keys.append(key_of(letters))
        earlier = len(starts)
        for start, entry, stem in _blanks(sentence, letters):
            starts.append(start)
            entries.append(lexicon.setdefault(entry, len(lexicon)))
            stems.append(key_of(stem))
        counts.append(len(starts) - earlier)

    texts = [sentence.text.encode() for sentence in sentences]
    numbers = {
        "text_sizes": list(map(len, texts)),
        "blank_counts": counts,
        "starts": starts,
        "entries": entries,
    }
    arrays = {name: np.array(values, ARRAYS[name]) for name, values in numbers.items()}
    arrays["text"] = np.frombuffer(b"".join(texts), np.uint8)
    arrays["sentence_keys"] = np.frombuffer(b"".join(keys), np.uint64)
    arrays["stems"] = np.frombuffer(b"".join(stems), np.uint64)
    return FoundBlanks(arrays, [Entry(*entry) for entry in lexicon], skipped)


def _fault(sentence: Sentence, max_tokens: int) -> str | None:
    if len(sentence.spans) > max_tokens or len(sentence.text) > _MAX_CHARACTERS:
        return "too_long"
    if not _TWO_WORDS.search(sentence.text):
        return "one_word"
    return "holds_a_blank" if LOOKS_LIKE_A_BLANK.search(sentence.text) else None


def _blanks(sentence: Sentence, letters: str) -> Iterator[tuple[int, tuple[Form, str, str | None], str]]:
    """Yield each blank's start, lexicon entry and stem. `letters` is the sentence's bare text."""
    text, spans, tags, lemmas = sentence
    token_from = {start: index for index, (start, _) in enumerate(spans)}
    token_to = {end: index for index, (_, end) in enumerate(spans)}
    shouted = text.isupper()
    end = letters_end = 0
    for match in STANDS_ALONE.finditer(text):
        word, start = match[1], match.start(1)
        letters_start = letters_end + len(_bare(text[end:start]))
        end, letters_end = start + len(word), letters_start + len(_bare(word))
        first, last = token_from.get(start), token_to.get(end)
        if first is None or last is None:
            continue
        word_tag = tags[first] if first == last else "+".join(tags[first : last + 1])
        if form := _form_of(word, word_tag, letters_start == 0 and not shouted):
            lemma = None if lemmas is None else (lemmas[first] if first == last else word).lower()
            yield start, (form, word_tag, lemma), f"{letters[:letters_start]} {letters[letters_end:]}"
