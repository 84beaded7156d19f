"""Where a run goes wrong. It looks at validation questions, so that the test set steers no choice."""

from toeic.evaluation.errors import HEADER, cells, worst_first
from wordlab.report.errors import errors_table
from wordlab.report.runs import Run
from wordlab.report.table import Cell, Table


def by_type(run: Run, split: str = "validation") -> Table:
    rows: list[list[Cell]] = [
        [kind, part["count"], f"{part['accuracy']:.1%}", "{:.1%} to {:.1%}".format(*part["interval"])]
        for kind, part in run.stages[run.last_stage][split]["by_type"].items()
    ]
    header = ["Type", "Questions", "Accuracy", "95% interval"]
    return Table("toeic-by-type", f"Accuracy on {split}, by type of question", header, rows, [run.name])


def worst_errors(run: Run, split: str = "validation", count: int = 10) -> Table:
    errors = map(cells, worst_first(run.predictions(split)))
    return errors_table(
        run, "The {shown} most confident of {total:,} errors on " + split, HEADER, errors, count
    )
