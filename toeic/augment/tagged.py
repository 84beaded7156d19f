"""A tagged corpus on disk, memory-mapped so that processes share it."""

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from toeic.augment.words import Form, Word
from wordlab.core.atomic import read_json

# A "blank" is a place where a word may be blanked, and an "entry" a line of the lexicon.
ARRAYS = {
    "text": np.uint8,  # all sentences, in UTF-8
    "text_sizes": np.int32,  # by sentence: its bytes
    "sentence_keys": np.uint64,  # by sentence: the hash of its bare text
    "blank_counts": np.int32,  # by sentence
    "starts": np.uint16,  # by blank: its first character in the sentence
    "entries": np.int32,  # by blank: the word there, or WITHDRAWN
}
WITHDRAWN = -1
LEXICON = "lexicon.jsonl"
SKIPPED = "skipped.json"


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def map_array(path: Path, dtype: Any, writable: bool = False) -> np.ndarray:
    if not path.stat().st_size:  # an empty file cannot be mapped
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r+" if writable else "r"))


def offsets(sizes: Any) -> np.ndarray:
    """Where each of several runs of these sizes starts when laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


class TaggedCorpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        arrays = {name: map_array(folder / name, dtype) for name, dtype in ARRAYS.items()}
        self.sentence_keys = arrays["sentence_keys"]
        self.blank_counts = arrays["blank_counts"]
        self.starts = arrays["starts"]
        self.entries = arrays["entries"]
        self.skipped: dict[str, int] = read_json(folder / SKIPPED)
        self._blank_offsets = offsets(self.blank_counts)
        self._text_offsets = offsets(arrays["text_sizes"])
        self._text = arrays["text"].data

    def __len__(self) -> int:
        return len(self.sentence_keys)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return TaggedCorpus, (self.folder,)

    def texts(self, sentences: np.ndarray) -> list[str]:
        starts, ends = self._text_offsets[sentences].tolist(), self._text_offsets[sentences + 1].tolist()
        return [str(self._text[start:end], "utf-8") for start, end in zip(starts, ends, strict=True)]

    def blanks_of(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """All the blanks of `sentences`, and for each its sentence's place in `sentences`."""
        firsts = self._blank_offsets[sentences]
        counts = self._blank_offsets[sentences + 1] - firsts
        owners = np.repeat(np.arange(len(sentences)), counts)
        return np.arange(len(owners)) + (firsts - offsets(counts)[:-1])[owners], owners

    def lexicon(self) -> Iterator[tuple[Form, Word]]:
        with (self.folder / LEXICON).open(encoding="utf-8") as file:
            while lines := file.readlines(2**16):  # parsed together, since each call to json has a fixed cost
                for spelling, shape, opens, tag, lemmas, frequency in json.loads(f"[{','.join(lines)}]"):
                    yield Form(spelling, shape, opens), Word(spelling.lower(), tag, tuple(lemmas), frequency)

    def spell(self, options: np.ndarray, answers: np.ndarray) -> list[list[str]]:
        """Write each row of entries as its answer is written: with a capital if that opens the sentence."""
        spellings, opens_sentence = self._spellings
        capital = opens_sentence[np.take_along_axis(options, answers[:, None], axis=1)]
        return spellings[options, capital].tolist()

    @cached_property
    def _spellings(self) -> tuple[np.ndarray, np.ndarray]:
        spellings, opens_sentence = [], []
        for form, _ in self.lexicon():
            spellings += [form.spelling, form.spelling.capitalize()]
            opens_sentence.append(form.opens_sentence)
        return np.array(spellings, dtype=object).reshape(-1, 2), np.array(opens_sentence, dtype=np.uint8)
