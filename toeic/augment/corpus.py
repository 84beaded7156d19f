"""Unlabelled sentences to make questions from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from toeic.augment.indexing import write_index
from toeic.augment.sources import FileSource, NltkSource, open_source
from toeic.augment.tagged import TaggedCorpus
from wordlab.core.cache import cached
from wordlab.errors import WordLabError


@dataclass(frozen=True)
class Corpus:
    """Each source is a text, table or CoNLL-U file, `nltk:NAME`, `hf:OWNER/NAME`, `data:NAME` or `sample`."""

    sources: Sequence[str]
    column: str | None = None  # of the sources that are tables
    max_tokens: int = 64  # words and punctuation marks; longer sentences are left out

    def __post_init__(self) -> None:
        sources = [self.sources] if isinstance(self.sources, str) else self.sources
        object.__setattr__(self, "sources", tuple(map(str, sources)))
        if not self.sources:
            raise WordLabError("The corpus has no sources. Name at least one file.")

    def identity(self) -> dict[str, Any]:
        return {"sources": [source.identity() for source in self._open()], "max_tokens": self.max_tokens}

    def tagged(self) -> TaggedCorpus:
        """Tag the corpus, unless some run already has."""
        passages = chain.from_iterable(source.read() for source in self._open())
        return TaggedCorpus(
            cached("corpus", self, lambda folder: write_index(folder, passages, self.max_tokens))
        )

    def _open(self) -> list[FileSource | NltkSource]:
        return [opened for source in self.sources for opened in open_source(source, self.column)]
