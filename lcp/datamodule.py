"""The rated words to train, validate and test on: CompLex, the bundled samples, or the user's files."""

import hashlib
import logging
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from lcp.item import Item
from lcp.reading import read_items
from lcp.splitting import split_by_target
from wordlab.core.checks import Flag, Rule, one_of
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file
from wordlab.io.problems import require_clean
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.splits import Files, HeldOutShare, Splits, as_paths, name_tests, refuse_both

log = logging.getLogger(__name__)

SAMPLES = Path(__file__).parent / "samples"
NO_TRAINING_FILE = "Name your training file with data.train=, or one file to split with data.path=."
_SUBTASKS = {"single": ["single"], "multi": ["multi"], "both": ["single", "multi"]}
_TWO_NUMBERS = Rule(
    "two numbers, such as [1,5]",
    lambda ends: isinstance(ends, list | tuple) and all(isinstance(end, int | float) for end in ends),
)


class RatedWords(TaskDataModule[Item]):
    """What a member is given to learn from."""

    label: str  # in runs' names and in reports
    validates = True  # False in a stack, where the validation rows are some of the training rows
    drops_repeats = False  # whether training rows that recur in validation or test are left out
    allows_repeats = False  # whether an earlier model may be scored on rows that it was trained on

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """The settings and files that decide the splits."""

    def training_hashes(self) -> set[str]:
        return set(map(_repeat_hash, self.splits.train))

    def seen(self, trained_on: set[str], items: Sequence[Item]) -> list[Item]:
        """Those of the items that a model was trained on."""
        return [item for item in items if _repeat_hash(item) in trained_on]

    def require_unseen(self, trained_on: set[str], spare_validation: bool = False) -> None:
        """An earlier model's training rows can no longer be dropped, so a leak is refused."""
        for split, items in (self.splits.tests if spare_validation else self.splits.evaluated).items():
            if not self.allows_repeats and (seen := self.seen(trained_on, items)):
                raise WordLabError(
                    f"The model in init_from was trained on {len(seen):,} of the {split} rows, such as "
                    f"'{seen[0].token}' in row {seen[0].id}. Use other data, or allow repeats with "
                    "data.drop_repeats=false."
                )

    def unlabelled(self) -> Sequence[Item]:
        """All that any run on this data asks a member about, for work that is best done once and cached."""
        splits = [self.splits.train, *self.splits.evaluated.values()]
        items = [replace(item, complexity=None) for split in splits for item in split]
        return [*items, *(item.bare() for item in items)]


class _TestsAlone(Splits[Item]):
    """For scoring a saved model."""

    @property
    def evaluated(self) -> dict[str, Sequence[Item]]:
        return dict(self.tests)


class _Files(NamedTuple):
    train: list[Path]
    validation: list[Path]
    tests: dict[str, Path]


class ComplexityDataModule(RatedWords):
    """CompLex, unless there are files: one `path` to split by target, or `train`, `validation` and `test`."""

    def __init__(
        self,
        path: Files = None,
        source: Annotated[str, one_of("complex", "sample", "files"), "data.source"] = "complex",
        subtask: Annotated[str, one_of(*_SUBTASKS), "data.subtask"] = "single",
        train: Files = None,
        validation: Files = None,
        test: Files = None,
        label_range: Annotated[Sequence[float], _TWO_NUMBERS, "data.label_range"] = (0, 1),
        columns: Mapping[str, str] | None = None,
        skip_bad_rows: bool = False,
        drop_repeats: Annotated[Flag, "data.drop_repeats"] = True,
        split_seed: int = 0,
        held_out_share: HeldOutShare = 0.1,
        batch_size: int = 32,
        num_workers: int = 0,
        seed: int | None = None,
    ) -> None:
        super().__init__(batch_size, num_workers, seed)
        self.remember(ComplexityDataModule, locals())
        refuse_both(path, train)
        self.label_range: Any = tuple(label_range)
        self.columns = dict(columns or {})
        self.skip_bad_rows, self.split_seed, self.share = skip_bad_rows, split_seed, held_out_share
        self._subtask, self._splits_test = subtask, bool(path) and not test
        self._given: _Files | None = None

        self.allows_repeats = not drop_repeats

        if path or train or (test and not validation):
            # CompLex and the samples stay as they were published.
            self.label, self.drops_repeats = "files", drop_repeats
            self._given = _Files(as_paths(path or train), as_paths(validation), name_tests(test))
        elif source == "files" or validation or self.columns or self.label_range != (0, 1):
            raise WordLabError(NO_TRAINING_FILE)
        elif source == "sample":
            if subtask != "single":
                raise WordLabError("data.subtask chooses among CompLex's files. The samples are used whole.")
            *parts, tested = (SAMPLES / f"complexity_{name}.tsv" for name in ("train", "validation", "test"))
            self.label, self._given = "sample", _Files(parts[:1], parts[1:], {"test": tested})
        else:
            self.label = f"complex_{subtask}"

    def prepare_data(self) -> None:
        _ = self.files

    @cached_property
    def files(self) -> _Files:
        """CompLex's are downloaded if they are missing."""
        if self._given:
            return self._given
        train, trial, tests = (
            {kind: data_file(f"complex/{folder}/lcp_{kind}_{part}.tsv") for kind in _SUBTASKS[self._subtask]}
            for folder, part in (("train", "train"), ("trial", "trial"), ("test-labels", "test"))
        )
        # Phrases are harder on the whole, so one pooled test set would flatter Pearson.
        named = {f"test_{kind}" if len(tests) > 1 else "test": file for kind, file in tests.items()}
        return _Files([*train.values()], [*trial.values()], named)

    @property
    def _held_out(self) -> list[str]:
        """The splits that are cut from the training files."""
        return ["validation"] * bool(self.files.train and not self.files.validation) + [
            "test"
        ] * self._splits_test

    def identity(self) -> dict[str, Any]:
        return {
            "name": self.label,
            **self.files._asdict(),
            "label_range": self.label_range,
            "columns": self.columns,
            "held_out": dict.fromkeys(self._held_out, (self.share, self.split_seed)),
        } | ({"drop_repeats": False} if self.allows_repeats else {})

    def read(self) -> Splits[Item]:
        details = {"skipped_rows": 0}

        def items(files: Sequence[Path]) -> list[Item]:
            found = []
            for file in files:
                reading = read_items(file, self.columns, self.label_range, require_label=True)
                found += require_clean(reading, self.skip_bad_rows)
                details["skipped_rows"] += len(reading.bad_rows)
            return found

        train, validation = items(self.files.train), items(self.files.validation)
        tests = {name: items([file]) for name, file in self.files.tests.items()}
        if not self.files.train:
            return _TestsAlone([], [], tests, details)
        if self._held_out:
            train, *parts = split_by_target(train, len(self._held_out), self.share, self.split_seed)
            tests |= zip(self._held_out, parts, strict=True)
            validation = tests.pop("validation", validation)
        if self.drops_repeats:
            unseen = without_repeats(train, [validation, *tests.values()])
            train, details["repeats_dropped"] = unseen, len(train) - len(unseen)
        return Splits(train, validation, tests, details)


def without_repeats(train: Sequence[Item], evaluated: Sequence[Sequence[Item]]) -> list[Item]:
    taken = {_repeat_hash(item) for split in evaluated for item in split}
    kept = [item for item in train if _repeat_hash(item) not in taken]
    if not kept:
        raise WordLabError("Every training row is also a validation or test row. Give separate files.")
    if len(kept) < len(train):
        log.warning("Dropped %d training rows that recur in validation or test.", len(train) - len(kept))
    return kept


def _repeat_hash(item: Item) -> str:
    """Equal for the same target in the same sentence. A saved model can keep it without holding the text."""
    return hashlib.sha256(f"{item.token}\n{item.sentence}".casefold().encode()).hexdigest()[:16]
