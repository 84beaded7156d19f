"""A run's worst errors as a table."""

from collections.abc import Iterable, Sequence

from wordlab.report.runs import Run
from wordlab.report.table import Cell, Table


def errors_table(
    run: Run, title: str, header: Sequence[str], errors: Iterable[Sequence[Cell]], count: int
) -> Table:
    """The first `count` of `errors`. The title may say how many are `{shown}`, and of what `{total}`."""
    rows = list(errors)
    title = title.format(shown=len(rows[:count]), total=len(rows))
    return Table(f"{run.task}-worst-errors", title, header, rows[:count], [run.name])
