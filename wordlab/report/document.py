"""A whole report: each task's tables and figures, a comparison of two runs, and the list of runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordlab.core.atomic import atomic_path
from wordlab.errors import WordLabError
from wordlab.report.average import LEGEND, Measure
from wordlab.report.figure import Figure
from wordlab.report.paired import Paired
from wordlab.report.runs import Run, Runs
from wordlab.report.table import Cell, Table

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
    measure: Measure


@dataclass(frozen=True)
class Report:
    parts: Sequence[Part]

    @classmethod
    def of(cls, runs: Runs, tasks: Sequence[TaskReport], pair: Sequence[str] = ()) -> "Report":
        """With a `pair` of runs, their comparison comes last, where a terminal leaves it in view."""
        compared = [compare(runs.find(pair[0]), runs.find(pair[1]), tasks)] if pair else []
        parts = [part for task in tasks if (own := runs.of_task(task.task)) for part in task.parts(own)]
        return cls([*parts, runs.table(), *compared])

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


def compare(first: Run, second: Run, tasks: Sequence[TaskReport]) -> Table:
    """A paired test of two runs' last stages, on each test set that they share."""
    task = next((task for task in tasks if task.task == first.task == second.task), None)
    if task is None:
        raise WordLabError(f"A run of {first.task} cannot be compared with one of {second.task}.")

    def example(row: Mapping[str, Any]) -> list[Any]:
        return [row[column] for column in task.example_columns]

    # Examples are paired by what they say: equal ids prove nothing across files.
    ours, theirs = (
        {split: sorted(run.predictions(split), key=example) for split in run.final_splits}
        for run in (first, second)
    )
    rows: list[list[Cell]] = []
    for split, one in list(ours.items()):
        twins = [name for name in theirs if list(map(example, theirs[name])) == list(map(example, one))]
        if twins:
            result = task.paired_test(ours.pop(split), theirs.pop(twins[0]))
            a, b = task.measure.scale * result.first, task.measure.scale * result.second
            figures = [f"{value:.{task.measure.digits}f}" for value in (a, b, b - a)]
            rows.append([split, len(one), *figures, f"{result.p_value:.3g}", result.evidence])
    if not rows:
        raise WordLabError(
            f"{first.name} and {second.name} were tested on different data, so no paired test is possible."
        )
    notes = [
        f"A is {first.name} ({first.status}), and B is {second.name} ({second.status}).",
        f"{task.test_name}, two-sided. It compares these two models, and says nothing of other seeds.",
        *(f"Only one of them was tested on {split}." for split in [*ours, *theirs]),
    ]
    header = ["Tested on", "Examples", "A", "B", "Gain of B", "p", "Evidence"]
    return Table("comparison", f"Comparison: {task.measure.key}", header, rows, notes)
