"""The places that a corpus's sentences come from."""

import functools
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toeic.augment.sentences import Sentence, lines_of, read_conllu, tokenise
from wordlab.core.inputs import Input
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file, hub_tables
from wordlab.io.nltk_data import require_nltk
from wordlab.io.tables import TABLE_ENDINGS, read_column
from wordlab.io.text import ending, read_text

_SAMPLE = Path(__file__).parents[1] / "samples" / "corpus.conllu"
_TABLES = (*TABLE_ENDINGS, ".parquet")
# Applied in turn to tokens joined by spaces. Brown doubles its ";", ":", "?" and "!".
_NATURAL_SPELLING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"([;:?!]) \1", r"\1"),
        (r" (?=[,.;:?!%)\]](?!\w)|''|n't\b|'(?:s|re|ve|ll|d|m)\b)", ""),
        (r"([(\[]|``) ", r"\1"),
        (r"``|''", '"'),
        (r"""([.?!]["')]*)\.$""", r"\1"),
        (r" ?-- ?", "—"),
    ]
]


@dataclass(frozen=True)
class FileSource:
    path: Path
    column: str | None

    @property
    def kind(self) -> str:
        return ending(self.path) if ending(self.path) in (".conllu", *_TABLES) else "text"

    def identity(self) -> dict[str, Any]:
        column = self.column if self.kind in _TABLES else None
        return {"sha256": Input.at(self.path), "kind": self.kind, "column": column}

    def read(self) -> Iterator[str | Sentence]:
        if self.kind == ".conllu":
            yield from read_conllu(self.path)
        elif self.kind == "text":
            yield from lines_of(read_text(self.path))
        else:
            for cell in read_column(self.path, self.column):
                yield from lines_of(cell)


@dataclass(frozen=True)
class NltkSource:
    name: str

    def identity(self) -> dict[str, Any]:
        return {"sha256": _nltk_hash(self.name)}

    def read(self) -> Iterator[str | Sentence]:
        from nltk.corpus import PlaintextCorpusReader

        reader = _nltk_reader(self.name)
        for file in reader.fileids():
            if isinstance(reader, PlaintextCorpusReader):
                yield from lines_of(reader.raw(file))
            else:
                yield from (tokenise(natural_text(tokens)) for tokens in reader.sents(file))


def open_source(source: str, column: str | None) -> list[FileSource] | list[NltkSource]:
    scheme, _, name = source.partition(":")
    if scheme == "nltk":
        return [NltkSource(name)]
    if scheme == "hf":
        return [FileSource(path, column) for path in hub_tables(name)]
    path = (
        data_file(name) if scheme == "data" else _SAMPLE if source == "sample" else Path(source).expanduser()
    )
    if not path.is_file():
        raise WordLabError(
            f"The corpus {source} is not a file. Give a text, table or CoNLL-U file, "
            "nltk:NAME, hf:OWNER/NAME, data:NAME or sample."
        )
    return [FileSource(path, column)]


def natural_text(tokens: list[str]) -> str:
    """A pre-tokenised sentence as a person would write it."""
    text = " ".join(tokens)
    for pattern, replacement in _NATURAL_SPELLING:
        text = pattern.sub(replacement, text)
    return text


def _nltk_reader(name: str) -> Any:
    import nltk.corpus

    reader = getattr(nltk.corpus, name, None)
    if not isinstance(reader, nltk.corpus.LazyCorpusLoader | nltk.corpus.CorpusReader):
        raise WordLabError(f"NLTK has no corpus called {name!r}. Try nltk:brown or nltk:abc.")
    require_nltk(name)
    if not hasattr(reader, "sents"):
        raise WordLabError(f"NLTK's {name} holds no sentences. Try nltk:brown or nltk:abc.")
    return reader


@functools.cache
def _nltk_hash(name: str) -> str:
    # Of the text and not the file, since NLTK keeps a corpus zipped on one machine and unpacked on another.
    return hashlib.sha256(_nltk_reader(name).raw().encode()).hexdigest()
