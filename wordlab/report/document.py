"""A whole report: each task's tables and figures, and the list of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordlab.core.atomic import atomic_path
from wordlab.report.average import LEGEND
from wordlab.report.comparison import compare
from wordlab.report.figure import Figure
from wordlab.report.runs import Runs
from wordlab.report.table import Table
from wordlab.report.task import Part, TaskReport

__all__ = ["Report", "compare"]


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
