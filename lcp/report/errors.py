"""Where a run goes wrong. It looks at validation words, so that the test set steers no choice."""

from lcp.errors import HEADER, cells, worst_first
from wordlab.report.errors import errors_table
from wordlab.report.runs import Run
from wordlab.report.table import Cell, Table


def by_corpus(run: Run, split: str = "validation") -> Table:
    metrics = run.stages[run.last_stage][split]
    rows: list[list[Cell]] = [
        [
            corpus,
            part["count"],
            *(None if part[key] is None else f"{part[key]:.4f}" for key in ("pearson", "mae")),
        ]
        for corpus, part in [*metrics["by_corpus"].items(), ("all", metrics)]
    ]
    header = ["Corpus", "Words", "Pearson", "MAE"]
    return Table("lcp-by-corpus", f"Scores on {split}, by corpus", header, rows, [run.name])


def worst_errors(run: Run, split: str = "validation", count: int = 10) -> Table:
    errors = map(cells, worst_first(run.predictions(split)))
    return errors_table(run, "The {shown} largest errors on " + split, HEADER, errors, count)
