"""The rated words to train, validate and test on: CompLex, the bundled samples, or the user's files."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lcp.item import Item
from lcp.reading import read_items
from lcp.splitting import split_by_target
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file
from wordlab.io.problems import require_clean
from wordlab.training.datamodule import Splits, TaskDataModule, as_paths, check_split, name_tests

log = logging.getLogger(__name__)

SAMPLES = Path(__file__).parent / "samples"
_SUBTASKS = {"single": ["single"], "multi": ["multi"], "both": ["single", "multi"]}

Files = str | Sequence[str] | None


class RatedWords(TaskDataModule[Item]):
    """What a member is given to learn from."""

    label: str
    validates = True  # False in a stack, where the validation rows are some of the training rows

    def unlabelled(self) -> Sequence[Item]:
        """All that any run on this data asks a member about, for work that is best done once and cached."""
        splits = [self.splits.train, *self.splits.evaluated.values()]
        items = [replace(item, complexity=None) for split in splits for item in split]
        return [*items, *(item.bare() for item in items)]


class ComplexityData(RatedWords):
    """The user's own files, when there are any, take the place of `source`."""

    def __init__(
        self,
        source: str = "complex",
        subtask: str = "single",
        path: Files = None,
        train: Files = None,
        validation: Files = None,
        test: Files = None,
        label_range: Sequence[float] = (0, 1),
        columns: Mapping[str, str] | None = None,
        skip_bad_rows: bool = False,
        split_seed: int = 0,
        held_out_share: float = 0.1,
    ) -> None:
        super().__init__()
        if source not in ("complex", "sample", "files"):
            raise WordLabError(f"data.source must be complex, sample or files, not {source}.")
        if subtask not in _SUBTASKS:
            raise WordLabError(f"data.subtask must be single, multi or both, not {subtask}.")
        check_split(path, train, held_out_share)
        if not isinstance(label_range, list | tuple) or not all(
            isinstance(label, int | float) for label in label_range
        ):
            raise WordLabError(f"data.label_range must be two numbers, such as [1,5], not {label_range}.")
        self.label_range, self.columns = tuple(label_range), dict(columns or {})
        self.skip_bad_rows, self.split_seed, self.share = skip_bad_rows, split_seed, held_out_share
        self._splits_test = bool(path) and not test

        if path or train:
            self.label, self.train_files = "files", as_paths(path or train)
            self.validation_files, self.test_files = as_paths(validation), name_tests(test)
        elif source == "files" or validation or test or self.columns or self.label_range != (0, 1):
            raise WordLabError(
                "Name your training file with data.train=, or one file to split with data.path=."
            )
        elif source == "sample":
            self._use_samples(subtask)
        else:
            self._use_complex(subtask)

    @property
    def _held_out(self) -> list[str]:
        """The splits that are cut from the training files."""
        return ["validation"] * (not self.validation_files) + ["test"] * self._splits_test

    def identity(self) -> dict[str, Any]:
        return {
            "name": self.label,
            "train": self.train_files,
            "validation": self.validation_files,
            "tests": self.test_files,
            "label_range": self.label_range,
            "columns": self.columns,
            "held_out": dict.fromkeys(self._held_out, (self.share, self.split_seed)),
        }

    def read(self) -> Splits[Item]:
        details = {"skipped_rows": 0}

        def items(files: Sequence[Path]) -> list[Item]:
            found = []
            for file in files:
                reading = read_items(file, self.columns, self.label_range, require_label=True)
                found += require_clean(reading, self.skip_bad_rows)
                details["skipped_rows"] += len(reading.bad_rows)
            return found

        train, validation = items(self.train_files), items(self.validation_files)
        tests = {name: items([file]) for name, file in self.test_files.items()}
        if self._held_out:
            train, *parts = split_by_target(train, len(self._held_out), self.share, self.split_seed)
            tests |= zip(self._held_out, parts, strict=True)
            validation = tests.pop("validation", validation)
        if self.label == "files":
            unseen = without_repeats(train, [validation, *tests.values()])
            train, details["repeats_dropped"] = unseen, len(train) - len(unseen)
        return Splits(train, validation, tests, details)

    def _use_samples(self, subtask: str) -> None:
        if subtask != "single":
            raise WordLabError("data.subtask chooses among CompLex's files. The samples are used whole.")
        train, validation, test = (
            SAMPLES / f"complexity_{name}.tsv" for name in ("train", "validation", "test")
        )
        self.label, self.train_files = "sample", [train]
        self.validation_files, self.test_files = [validation], {"test": test}

    def _use_complex(self, subtask: str) -> None:
        kinds = _SUBTASKS[subtask]
        self.label = f"complex_{subtask}"
        self.train_files = [data_file(f"complex/train/lcp_{kind}_train.tsv") for kind in kinds]
        self.validation_files = [data_file(f"complex/trial/lcp_{kind}_trial.tsv") for kind in kinds]
        # Phrases are harder on the whole, so one pooled test set would flatter Pearson.
        self.test_files = {
            f"test_{kind}" if len(kinds) > 1 else "test": data_file(
                f"complex/test-labels/lcp_{kind}_test.tsv"
            )
            for kind in kinds
        }


def without_repeats(train: Sequence[Item], evaluated: Sequence[Sequence[Item]]) -> list[Item]:
    def key(item: Item) -> tuple[str, str]:
        return item.sentence.casefold(), item.token.casefold()

    taken = {key(item) for split in evaluated for item in split}
    kept = [item for item in train if key(item) not in taken]
    if not kept:
        raise WordLabError("Every training row is also a validation or test row. Give separate files.")
    if len(kept) < len(train):
        log.warning("Dropped %d training rows that recur in validation or test.", len(train) - len(kept))
    return kept
