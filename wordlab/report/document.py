"""A whole report: each task's tables and figures, and the list of runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordlab.core.atomic import atomic_path
from wordlab.report.average import LEGEND, Measure
from wordlab.report.figure import Figure
from wordlab.report.paired import Paired
from wordlab.report.runs import Run, Runs
from wordlab.report.table import Table

Part = Table | Figure
Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class TaskReport:
    """What a task tells the report."""

    task: str
    parts: Callable[[Sequence[Run]], list[Part]]
    example_columns: Sequence[str]  # of a row of predictions: those that are the same for every model
    paired_test: Callable[[Rows, Rows], Paired]
    test_name: str
    seeds_test: Callable[[Sequence[Rows], Sequence[Rows]], Paired]  # given each seed's rows, on both sides
    measure: Measure


@dataclass(frozen=True)
class Report:
    parts: Sequence[Part]

    @classmethod
    def of(cls, runs: Runs, tasks: Sequence[TaskReport]) -> "Report":
        parts = [part for task in tasks if (own := runs.of_task(task.task)) for part in task.parts(own)]
        return cls([*parts, runs.table()])

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]

    def markdown(self, figures: bool = False) -> str:
        shown = [part.markdown() for part in self.parts if figures or isinstance(part, Table)]
        return "\n\n".join(["# Results", LEGEND, *shown]) + "\n"

    def save(self, folder: Path) -> None:
        for part in self.parts:
            part.save(folder)
        with atomic_path(folder / "report.md") as staged:
            staged.write_text(self.markdown(figures=True), encoding="utf-8")

    def _repr_markdown_(self) -> str:
        return self.markdown()
