"""What a task tells the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wordlab.report.average import Measure
from wordlab.report.figure import Figure
from wordlab.report.paired import Paired
from wordlab.report.runs import Run
from wordlab.report.table import Table

Part = Table | Figure
Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class TaskReport:
    task: str
    parts: Callable[[Sequence[Run]], list[Part]]
    example_columns: Sequence[str]  # of a row of predictions: those that are the same for every model
    paired_test: Callable[[Rows, Rows], Paired]
    test_name: str
    seeds_test: Callable[[Sequence[Rows], Sequence[Rows]], Paired]  # given each seed's rows, on both sides
    measure: Measure
