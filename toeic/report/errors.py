"""Where a run goes wrong. It looks at validation questions, so that the test set steers no choice."""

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
    errors = [row for row in run.predictions(split) if not row["correct"]]
    errors.sort(key=lambda row: -max(row["probabilities"]))
    rows: list[list[Cell]] = [
        [row["id"], row["question"], row["answer"], row["prediction"], f"{max(row['probabilities']):.3f}"]
        for row in errors[:count]
    ]
    header = ["Id", "Question", "Key", "Prediction", "Probability"]
    title = f"The {len(rows)} most confident of {len(errors):,} errors on {split}"
    return Table("toeic-worst-errors", title, header, rows, [run.name])
