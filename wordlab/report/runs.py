"""The runs below a folder, each read once."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wordlab.core.inputs import json_hash
from wordlab.errors import WordLabError
from wordlab.report.table import Cell, Table
from wordlab.runs.folder import Code, RunFolder, State, find_runs
from wordlab.runs.settings import RunSettings, settings_of_run

_PREFERRED = [State.COMPLETE, State.RUNNING, State.FAILED, State.INTERRUPTED, State.MISSING]
_RECORDED = ("task", "variant", "seed", "created", "labels", "settings", "code", "needs")


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    state: State
    task: str
    variant: str  # equal for runs that differ in their seed or their code alone
    seed: int
    created: float
    labels: dict[str, Any]
    settings: dict[str, Any]
    code: Code
    needs: list[str]  # the names of the runs that it builds on, which lie beside it
    stages: dict[str, dict[str, dict[str, Any]]]  # stage -> split -> metrics; empty until it is complete
    score: float | None
    remarks: list[str]  # its flags, or its error

    @classmethod
    def read(cls, folder: RunFolder) -> "Run":
        try:
            record, state = folder.record(), folder.state()
            known = {key: record[key] for key in _RECORDED}
            if state is not State.COMPLETE:
                error = folder.error().splitlines()[:1] if state is State.FAILED else []
                return cls(folder, state, **known, stages={}, score=None, remarks=error)
            done = folder.metrics()
            return cls(
                folder, state, **known, stages=done["stages"], score=done["score"], remarks=done["flags"]
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise WordLabError(f"{folder.path} is not a run, or is damaged: {error!r}.") from error

    @cached_property
    def configured(self) -> RunSettings:
        """Its settings under their config keys."""
        try:
            return settings_of_run(self.folder, {key: getattr(self, key) for key in _RECORDED})
        except (ValueError, LookupError, TypeError) as error:
            raise WordLabError(f"The settings of {self.folder.path} cannot be read: {error!r}.") from error

    @property
    def name(self) -> str:
        return self.folder.path.name

    @property
    def status(self) -> str:
        return "flagged" if self.stages and self.remarks else str(self.state)

    @property
    def last_stage(self) -> str:
        """The stage whose result is the run's own."""
        if not self.stages:
            raise WordLabError(f"{self.folder.path} has no results: its state is {self.state}.")
        return list(self.stages)[-1]

    @property
    def final_splits(self) -> list[str]:
        """Its test sets, or validation where it has none."""
        return [split for split in self.stages[self.last_stage] if split != "validation"] or ["validation"]

    def predictions(self, split: str) -> list[dict[str, Any]]:
        try:
            return self.folder.read_predictions(self.last_stage, split)
        except (OSError, ValueError) as error:
            raise WordLabError(
                f"Cannot read the {split} predictions of {self.folder.path}: {error}"
            ) from error


@dataclass(frozen=True)
class Runs:
    root: Path
    counted: list[Run]
    copies: list[tuple[Run, Run]]  # a run that is not counted, and the one that is counted in its place
    unreadable: list[tuple[Path, str]]

    @classmethod
    def below(cls, root: Path) -> "Runs":
        if not root.is_dir():
            raise WordLabError(f"{root} is not a folder. Give the output_dir of some runs.")
        read, unreadable = [], []
        for folder in find_runs(root):
            try:
                read.append(Run.read(folder))
            except WordLabError as error:
                unreadable.append((folder.path, str(error)))
        if not read and not unreadable:
            raise WordLabError(f"There are no runs below {root}. `python -m toeic.train` makes one.")

        counted: dict[tuple[str, int, str], Run] = {}
        copies = []
        for run in sorted(read, key=lambda run: (_PREFERRED.index(run.state), -run.created)):
            if (kept := counted.setdefault((run.variant, run.seed, json_hash(run.code)), run)) is not run:
                copies.append((run, kept))
        return cls(root, sorted(counted.values(), key=lambda run: (run.task, run.name)), copies, unreadable)

    @property
    def with_copies(self) -> list[Run]:
        return [*self.counted, *(copy for copy, _ in self.copies)]

    def of_task(self, task: str) -> list[Run]:
        return [run for run in self.counted if run.task == task]

    def ranked(self, task: str) -> list[Run]:
        """The task's complete runs, from the highest validation score down."""
        scored = [run for run in self.of_task(task) if run.score is not None]
        if not scored:
            raise WordLabError(f"No {task} run below {self.root} is complete.")
        return sorted(scored, key=lambda run: -(run.score or 0.0))

    def find(self, name: str) -> Run:
        """A run by its folder's path, its path from the root, or its name."""
        named = (run.folder.path for run in self.counted if run.name == name)
        for path in (Path(name), self.root / name, *named):
            if RunFolder(path).record_file.exists():
                return Run.read(RunFolder(path))
        raise WordLabError(f"{name} is not a run's folder, nor the name of one below {self.root}.")

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [self.place(run.folder.path), run.status, run.score, " ".join([*run.remarks, *_redo(run)])]
            for run in self.counted
        ]
        for copy, kept in self.copies:
            remark = f"Not counted: {self.place(kept.folder.path)} has the same settings, code and seed."
            rows.append([self.place(copy.folder.path), f"copy, {copy.status}", copy.score, remark])
        rows += [[self.place(path), "unreadable", None, reason] for path, reason in self.unreadable]
        return Table("runs", "All runs", ["Run", "State", "Validation score", "Remarks"], rows)

    def place(self, path: Path) -> str:
        return path.resolve().name if path == self.root else str(path.relative_to(self.root))


def _redo(run: Run) -> list[str]:
    if not run.folder.redo.record_file.exists():
        return []
    ending = "failed" if run.folder.redo.state() is State.FAILED else "has not finished"
    return [f"This is the result from before a forced run, which {ending}."]
