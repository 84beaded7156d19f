"""A stage's model on the validation and test questions."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

from toeic.evaluation import errors
from toeic.evaluation.calibration import fit_temperature
from toeic.evaluation.flags import COLUMNS, flags
from toeic.evaluation.solution import Solution, measure, solutions_from
from toeic.heads import Head
from toeic.question import Question
from wordlab.models.scoring import score
from wordlab.runs.results import Grading


def solve_splits(
    head: Head, splits: Mapping[str, Sequence[Question]], tested: Mapping[str, Any], bf16: bool
) -> dict[str, list[Solution]]:
    """Calibrate the head on validation, and solve each split. A Trainer may have `tested` some."""
    solved = {}
    for split, questions in splits.items():
        scores = (tested[split] if split in tested else score(head, questions, bf16)).numpy()
        if split == "validation":
            head.temperature.fill_(fit_temperature(scores, [question.answer or 0 for question in questions]))
        solved[split] = solutions_from(questions, scores, head.temperature.item())
    return solved


def summarise(stages: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [
        [
            COLUMNS[stage],
            split,
            metrics["count"],
            f"{metrics['accuracy']:.2%}",
            "{:.1%} to {:.1%}".format(*metrics["interval"]),
            *(
                f"{metrics['by_type'][kind]['accuracy']:.1%}" if kind in metrics["by_type"] else ""
                for kind in ("grammar", "vocabulary")
            ),
        ]
        for stage, splits in stages.items()
        for split, metrics in splits.items()
    ]
    return tabulate(
        rows, ["model", "split", "questions", "accuracy", "95% interval", "grammar", "vocabulary"]
    )


GRADING = Grading(
    row=Solution.row,
    measure=measure,
    headline=("accuracy",),
    error_header=errors.HEADER,
    worst_errors=lambda rows: map(errors.cells, errors.worst_first(rows)),
    flags=flags,
    summary=summarise,
)
