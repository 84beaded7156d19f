"""The real questions: BERTOEIC's, or the user's own."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from toeic.question import Question
from toeic.reading import read_questions
from toeic.reading.repeats import repeat_hashes, seeded_split, without_repeats_of
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file
from wordlab.io.problems import require_clean
from wordlab.training.datamodule import Splits, TaskDataModule, as_paths, check_split, name_tests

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
        bank: str = "kaggle",
        path: str | None = None,
        split: str | None = None,
        split_seed: int = 0,
        held_out_share: float = 0.1,
        train: str | Sequence[str] | None = None,
        validation: str | None = None,
        test: str | Sequence[str] | None = None,
        with_paper: bool = False,
        drop_repeats: bool = True,
        skip_bad_rows: bool = False,
        columns: Mapping[str, str] | None = None,
        key_base: int | None = None,
    ) -> None:
        super().__init__()
        check_split(path, train, held_out_share)
        if bank not in ("kaggle", "second", "sample") or split not in (None, "paper", "seeded"):
            raise WordLabError("data.bank must be kaggle, second or sample, and data.split paper or seeded.")
        self._train, self._validation, self._tests = as_paths(train), as_paths(validation), name_tests(test)
        self._builtin = None if path or train else bank
        self._bank = as_paths(path)
        if self._builtin:
            self._bank = [SAMPLE_FILE if bank == "sample" else data_file(_BANK_FILES[bank])]
        if with_paper and self._builtin == "kaggle":
            raise WordLabError(
                "data.with_paper adds the Kaggle questions to another bank, and none is given."
            )
        self._paper = ToeicDataModule(drop_repeats=False) if with_paper else None
        self._split = split or ("paper" if self._builtin else "seeded")
        self._split_seed, self._share, self._drop_repeats = split_seed, held_out_share, drop_repeats
        self._skip_bad_rows, self._columns, self._key_base = skip_bad_rows, dict(columns or {}), key_base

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
            "reading": [self._columns, self._key_base],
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

    def require_unseen(self, trained_on: set[str]) -> None:
        """An earlier model's training questions can no longer be dropped, so a leak is refused."""
        seen = [question for question in self.held_out if not trained_on.isdisjoint(repeat_hashes(question))]
        if seen and self._drop_repeats:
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
            options = (self._columns, self._key_base) if own else ()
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
