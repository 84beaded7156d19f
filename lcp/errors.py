"""The worst errors among the rows of a predictions file."""

from collections.abc import Iterable, Mapping
from typing import Any

Row = Mapping[str, Any]

HEADER = ("Id", "Word", "Label", "Prediction", "Sentence")


def worst_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -abs(row["prediction"] - row["complexity"]))


def cells(row: Row) -> list[str]:
    return [row["id"], row["token"], f"{row['complexity']:.3f}", f"{row['prediction']:.3f}", row["sentence"]]
