"""Where the first stage's questions come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from toeic.augment.corpus import Corpus
from toeic.augment.generator import generate, held_out_sentences
from toeic.augment.strategies import Strategy
from toeic.question import Question
from toeic.reading.repeats import without_repeats_of
from wordlab.errors import WordLabError


class Bank(Protocol):
    """The real questions."""

    @property
    def held_out(self) -> list[Question]: ...

    def read_files(self, paths: Sequence[Path]) -> list[Question]: ...


class Augmented(NamedTuple):
    questions: Sequence[Question]
    statistics: dict[str, Any]  # for the run's record
    summary: str  # for its log


@dataclass(frozen=True)
class Generated:
    corpus: Corpus
    strategy: Strategy
    size: int

    @property
    def name(self) -> str:
        return self.strategy.name

    def promised(self, data: Bank, seed: int) -> int | None:
        tagged = self.corpus.tagged()
        return self.strategy.promised(tagged, held_out_sentences(tagged, data.held_out), self.size, seed)

    def questions(self, data: Bank, seed: int) -> Augmented:
        questions = generate(self.corpus, self.strategy, self.size, seed, data.held_out)
        return Augmented(questions, questions.statistics(), questions.summary())


@dataclass(frozen=True)
class ReadyMade:
    path: Path
    size: int | None  # the first so many

    name = "file"

    def promised(self, data: Bank, seed: int) -> None:
        return None

    def questions(self, data: Bank, seed: int) -> Augmented:
        read = data.read_files([self.path])
        kept = without_repeats_of(data.held_out, read)
        if (self.size or 1) > len(kept):
            raise WordLabError(f"{self.path} gives at most {len(kept):,} questions. Lower augment.size.")
        questions, dropped = kept[: self.size], len(read) - len(kept)
        statistics = {"questions": len(questions), "repeats_dropped": dropped}
        return Augmented(
            questions, statistics, f"{dropped} more recur in validation or test, and were dropped."
        )
