"""A solved question, and the accuracy of many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from numpy.typing import ArrayLike

from toeic.evaluation.calibration import calibration_error, softmax
from toeic.question import Question
from toeic.question_type import question_type


@dataclass(frozen=True)
class Solution:
    question: Question
    probabilities: tuple[float, ...]  # in the order of the question's options

    @property
    def confidence(self) -> float:
        return max(self.probabilities)

    @property
    def prediction(self) -> str:
        return self.question.options[self.probabilities.index(self.confidence)]

    @property
    def answer(self) -> str | None:
        return self.question.key

    @property
    def correct(self) -> bool | None:
        return None if self.answer is None else self.prediction == self.answer

    def row(self) -> dict[str, Any]:
        row = {
            "id": self.question.id,
            "question": self.question.text,
            "options": list(self.question.options),
            "prediction": self.prediction,
            "probabilities": [round(probability, 6) for probability in self.probabilities],
        }
        return row if self.answer is None else row | {"answer": self.answer, "correct": self.correct}


def solutions_from(questions: Sequence[Question], scores: ArrayLike, temperature: float) -> list[Solution]:
    rows = softmax(scores, temperature).tolist()
    return [
        Solution(question, tuple(row[: len(question.options)]))
        for question, row in zip(questions, rows, strict=True)
    ]


def measure(solutions: Sequence[Solution]) -> dict[str, Any]:
    """Accuracy, overall and by question type, and the calibration error. Every question has a key."""
    by_type: dict[str, list[Solution]] = {}
    for solution in solutions:
        by_type.setdefault(question_type(solution.question), []).append(solution)
    return _accuracy(solutions) | {
        "chance": sum(1 / len(solution.probabilities) for solution in solutions) / len(solutions),
        "calibration_error": calibration_error(
            [solution.confidence for solution in solutions],
            [bool(solution.correct) for solution in solutions],
        ),
        "by_type": {name: _accuracy(by_type[name]) for name in sorted(by_type)},
    }


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """95%. Unlike the normal approximation, it holds near 100%."""
    z = NormalDist().inv_cdf(0.975)
    centre = (successes + z**2 / 2) / (trials + z**2)
    reach = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def _accuracy(solutions: Sequence[Solution]) -> dict[str, Any]:
    right, count = sum(bool(solution.correct) for solution in solutions), len(solutions)
    return {
        "accuracy": right / count,
        "interval": wilson_interval(right, count),
        "correct": right,
        "count": count,
    }
