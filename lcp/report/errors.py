"""Where a run goes wrong. It looks at validation words, so that the test set steers no choice."""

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
    worst = sorted(run.predictions(split), key=lambda row: -abs(row["prediction"] - row["complexity"]))
    rows: list[list[Cell]] = [
        [row["id"], row["token"], f"{row['complexity']:.3f}", f"{row['prediction']:.3f}", row["sentence"]]
        for row in worst[:count]
    ]
    header = ["Id", "Word", "Label", "Prediction", "Sentence"]
    return Table("lcp-worst-errors", f"The {len(rows)} largest errors on {split}", header, rows, [run.name])
