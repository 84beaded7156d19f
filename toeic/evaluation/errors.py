"""The worst errors among the rows of a predictions file."""

from collections.abc import Iterable, Mapping
from typing import Any

Row = Mapping[str, Any]  # a `Solution.row()` that has a key

HEADER = ("Id", "Question", "Key", "Prediction", "Probability")


def worst_first(rows: Iterable[Row]) -> list[Row]:
    """The wrong answers, from the most confident down."""
    return sorted((row for row in rows if not row["correct"]), key=lambda row: -max(row["probabilities"]))


def cells(row: Row) -> list[str]:
    return [row["id"], row["question"], row["answer"], row["prediction"], f"{max(row['probabilities']):.3f}"]
