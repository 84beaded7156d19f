"""The real questions, BERTOEIC's or the user's own, and the augmented ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, cast

from toeic.augment import Corpus, Strategy
from toeic.augment.origins import Generated, ReadyMade
from toeic.question import Question
from toeic.reading import read_questions
from toeic.reading.repeats import repeat_hashes, seeded_split, without_repeats_of
from wordlab.core.checks import one_of
from wordlab.core.identity import Identity
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file
from wordlab.io.problems import require_clean
from wordlab.models.saving import resolve_class
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.splits import Files, HeldOutShare, Splits, as_paths, name_tests, refuse_both

KAGGLE_FILE = "toeic/toeic_test.json"
SECOND_FILE = "toeic/second_bank.csv"
SAMPLE_FILE = Path(__file__).parent / "samples" / "questions.jsonl"
_BANK_FILES = {"kaggle": KAGGLE_FILE, "second": SECOND_FILE}


class ToeicDataModule(TaskDataModule[Question]):
    """One bank (`path`) is split three ways, and `validation` and `test` files replace their parts of it.

    With `train` files there is no bank, and without a `validation` file a share of them is held out.
    `with_paper` adds the paper's training part to the training questions, and its test part to the tests.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        bank: Annotated[str, one_of("kaggle", "second", "sample"), "data.bank"] = "kaggle",
        split: Annotated[str, one_of("paper", "seeded"), "data.split"] | None = None,
        split_seed: int = 0,
        held_out_share: HeldOutShare = 0.1,
        train: Files = None,
        validation: Files = None,
        test: Files = None,
        with_paper: bool = False,
        drop_repeats: bool = True,
        skip_bad_rows: bool = False,
        columns: Mapping[str, str] | None = None,
        key_base: int | None = None,
        batch_size: int = 32,
        num_workers: int = 0,
        seed: int | None = None,
    ) -> None:
        super().__init__(batch_size, num_workers, seed)
        self.remember(ToeicDataModule, locals())
        refuse_both(path, train)
        self._train, self._validation, self._tests = as_paths(train), as_paths(validation), name_tests(test)
        self._builtin, self._path = None if path or train else bank, as_paths(path)
        if with_paper and self._builtin == "kaggle":
            raise WordLabError(
                "data.with_paper adds the Kaggle questions to another bank, and none is given."
            )
        self._paper = ToeicDataModule(drop_repeats=False) if with_paper else None
        self._split = split or ("paper" if self._builtin else "seeded")
        self._split_seed, self._share, self._drop_repeats = split_seed, held_out_share, drop_repeats
        self._skip_bad_rows, self.reading = skip_bad_rows, (dict(columns or {}), key_base)

    def prepare_data(self) -> None:
        _ = self._bank, self._paper and self._paper._bank

    @cached_property
    def _bank(self) -> list[Path]:
        """The Kaggle file is downloaded if it is missing."""
        if not self._builtin:
            return self._path
        return [SAMPLE_FILE if self._builtin == "sample" else data_file(_BANK_FILES[self._builtin])]

    @property
    def label(self) -> str:
        """Only the Kaggle file, as the paper splits it, is "paper"."""
        if self._validation or self._tests or not self._builtin:
            return "own"
        is_papers = (self._builtin, self._split, self._share) == ("kaggle", "paper", 0.1)
        return "paper" if is_papers else self._builtin

    def identity(self) -> dict[str, Any]:
        return self.evaluation_identity() | {"train": self._train, "drop_repeats": self._drop_repeats}

    def evaluation_identity(self) -> dict[str, Any]:
        """What decides the validation and test questions."""
        return {
            "label": self.label,
            "bank": self._bank or ([] if self._validation else self._train),
            "split": [self._split, self._share, self._split_seed if self._split == "seeded" else None],
            "validation": self._validation,
            "tests": self._tests,
            "reading": self.reading,
        } | ({"paper": self._paper.evaluation_identity()} if self._paper else {})

    def read(self) -> Splits[Question]:
        tests = {}
        if self._bank:
            tests["test"], validation, train = self._divide(self.read_files(self._bank), parts=2)
        elif self._validation:
            train = self.read_files(self._train)
        else:
            validation, train = self._divide(self.read_files(self._train), parts=1)
        if self._validation:
            validation = self.read_files(self._validation)
        if self._paper and "test_kaggle" in self._tests:
            raise WordLabError("With data.with_paper, test_kaggle names the paper's part. Rename your file.")
        tests = {name: self.read_files([path]) for name, path in self._tests.items()} or tests
        if self._paper:
            train += self._paper.splits.train
            tests["test_kaggle"] = list(self._paper.splits.tests["test"])
        held_out = chain(validation, *tests.values())
        kept = without_repeats_of(held_out, train) if self._drop_repeats else train
        return Splits(
            kept, validation, tests, {"train": len(kept), "repeats_dropped": len(train) - len(kept)}
        )

    @property
    def held_out(self) -> list[Question]:
        return list(chain(*self.splits.evaluated.values()))

    def training_hashes(self) -> set[str]:
        return set().union(*map(repeat_hashes, self.splits.train))

    def seen(self, trained_on: set[str]) -> list[Question]:
        """The validation and test questions that a model was trained on."""
        return [question for question in self.held_out if not trained_on.isdisjoint(repeat_hashes(question))]

    def require_unseen(self, trained_on: set[str]) -> None:
        """An earlier model's training questions can no longer be dropped, so a leak is refused."""
        if self._drop_repeats and (seen := self.seen(trained_on)):
            raise WordLabError(
                f"The model in init_from was trained on {len(seen):,} of the validation and test questions, "
                f"such as question {seen[0].id}. Use its own run's data settings, or allow repeats with "
                "data.drop_repeats=false."
            )

    def read_files(self, paths: Sequence[Path]) -> list[Question]:
        questions = []
        for path in paths:
            # The user's column names are for the user's files.
            own = not (self._builtin and path in self._bank)
            options = self.reading if own else ()
            questions += require_clean(read_questions(path, *options, require_key=True), self._skip_bad_rows)
        return questions

    def _divide(self, questions: list[Question], parts: int) -> list[list[Question]]:
        if self._split == "seeded":
            return seeded_split(questions, [self._share] * parts, self._split_seed)
        # The paper's parts are in the file's order: 363 to test on, 363 to validate on, then 2,899.
        size = int(self._share * len(questions) + 0.5)
        return [
            *(questions[part * size : (part + 1) * size] for part in range(parts)),
            questions[parts * size :],
        ]


class AugmentedDataModule(TaskDataModule[Question]):
    """Questions made from plain text to train on, with the validation and test questions of `real`.

    No sentence of those is trained on.
    """

    def __init__(
        self,
        real: ToeicDataModule,
        corpus: Corpus | Files = None,
        strategy: str | Strategy = "mixed",
        size: int | None = None,
        path: str | Path | None = None,
        batch_size: int | None = None,
        seed: int | None = None,
    ) -> None:
        """Give a `corpus` to make `size` questions from, or the `path` of ready-made ones."""
        super().__init__(
            batch_size or real.batch_size, real.num_workers, real.given_seed if seed is None else seed
        )
        self.real, self.summary = real, ""
        self.source: Generated | ReadyMade
        if path and not corpus:
            self.source = ReadyMade(Path(path).expanduser(), size)
            return
        if path or not corpus or size is None:
            raise WordLabError("Give a corpus and a size, or the path of ready-made questions.")
        if isinstance(strategy, str):
            one_of("random", "pos", "lemma", "mixed", "exam").require("strategy", strategy)
            strategy = cast(Strategy, resolve_class(f"toeic.augment:{strategy.title()}Strategy", Strategy)())
        sources = [corpus] if isinstance(corpus, str | Path) else corpus
        self.source = Generated(
            sources if isinstance(sources, Corpus) else Corpus([*map(str, sources)]), strategy, size
        )

    def prepare_data(self) -> None:
        """Download, and tag the corpus into the cache."""
        self.real.prepare_data()
        if "splits" not in vars(self):
            self.source.promised(self.real, self.seed)

    def count(self) -> int:
        """How many questions there will be. A dry run asks, and so no model is loaded."""
        _ = self.cache_key
        return self.source.promised(self.real, self.seed) or len(self.splits.train)

    @cached_property
    def cache_key(self) -> Identity:
        """Taken before the source is read, since it may be edited afterwards."""
        return Identity(
            [self.source, self.real.held_out, self.real.reading, self.seed], type(self), type(self.real)
        )

    def read(self) -> Splits[Question]:
        _ = self.cache_key
        questions, statistics, self.summary = self.source.questions(self.real, self.seed)
        return replace(self.real.splits, train=questions, details=statistics)

    def training_hashes(self) -> set[str]:
        # Generated questions are in no bank.
        return set().union(
            *map(repeat_hashes, self.splits.train if isinstance(self.source, ReadyMade) else ())
        )

    def require_unseen(self, trained_on: set[str]) -> None:
        self.real.require_unseen(trained_on)
