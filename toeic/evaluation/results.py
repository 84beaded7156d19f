"""A stage's model on the validation and test questions."""

from collections.abc import Mapping
from typing import Any

from tabulate import tabulate

from toeic.datamodule import ToeicDataModule
from toeic.evaluation.calibration import fit_temperature
from toeic.evaluation.solution import Solution, measure, solutions_from
from toeic.heads import Head
from wordlab.models.scoring import score
from wordlab.runs.context import RunContext

COLUMNS = {"start": "No training", "augmented": "Only Aug", "finetune": "With FT"}
_WORST_SHOWN = 20


def solve_splits(head: Head, data: ToeicDataModule, bf16: bool) -> dict[str, list[Solution]]:
    """Calibrate the head on validation, and solve each split."""
    solved = {}
    for split, questions in data.splits.evaluated.items():
        scores = score(head, questions, bf16).numpy()
        if split == "validation":
            head.temperature.fill_(fit_temperature(scores, [question.answer or 0 for question in questions]))
        solved[split] = solutions_from(questions, scores, head.temperature.item())
    return solved


def record(
    stage: str, solved: Mapping[str, list[Solution]], context: RunContext
) -> dict[str, dict[str, Any]]:
    """Write each split's predictions, and return its metrics."""
    for split, solutions in solved.items():
        context.write_predictions(stage, split, [solution.row() for solution in solutions])
    _show_worst(stage, solved["validation"], context)
    return {split: measure(solutions) for split, solutions in solved.items()}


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


def _show_worst(stage: str, solutions: list[Solution], context: RunContext) -> None:
    errors = sorted(
        (solution for solution in solutions if not solution.correct), key=lambda error: -error.confidence
    )
    rows = [
        [error.question.id, error.question.text, error.answer, error.prediction, f"{error.confidence:.3f}"]
        for error in errors[:_WORST_SHOWN]
    ]
    context.show_table(
        stage, "val/worst_errors", ["id", "question", "key", "prediction", "probability"], rows
    )
