"""How a run's predictions are written, measured, flagged and summarised."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tabulate import tabulate

from lcp import errors
from lcp.item import Item
from lcp.metrics import MEASURES, evaluate
from wordlab.runs.results import Grading

Rows = Sequence[Mapping[str, Any]]

_ITEM_COLUMNS = ("id", "token", "corpus", "sentence", "complexity")


def prediction_rows(items: Sequence[Item], estimates: ArrayLike) -> Rows:
    """An estimate is a prediction, alone or with the ends of its interval."""
    return [
        {name: getattr(item, name) for name in _ITEM_COLUMNS}
        | dict(zip(("prediction", "low", "high"), estimate, strict=False))
        for item, estimate in zip(items, np.reshape(estimates, (len(items), -1)).tolist(), strict=True)
    ]


def _flags(models: Mapping[str, Mapping[str, Any]], details: Mapping[str, Any]) -> list[str]:
    flags = [
        f"{model} is at chance level: its validation Pearson is not clearly above 0."
        for model, splits in models.items()
        if "validation" in splits and (splits["validation"]["pearson_interval"] or [0])[0] <= 0
    ]
    if details.get("training", {}).get("chosen_step") == 0:
        flags.append(
            "training did not beat the starting model by train.monitor, so the starting model was kept"
        )
    return flags


def _summary(models: Mapping[str, Mapping[str, Any]]) -> str:
    parts = {model: dict(_parts(splits)) for model, splits in models.items()}
    rows = []
    for part in next(iter(parts.values())):
        for model, own in parts.items():
            metrics = own[part]
            pearson, *others = (cell(metrics[name]) for name in MEASURES)
            interval = " to ".join(f"{end:.3f}" for end in metrics["pearson_interval"] or ())
            coverage = (
                [f"{metrics['coverage']:.1%}", f"{metrics['width']:.3f}"] if "coverage" in metrics else []
            )
            rows.append([f"{part} ({metrics['count']:,})", model, pearson, interval, *others, *coverage])
    header = [
        "split",
        "model",
        "Pearson",
        "95% interval",
        "Spearman",
        "MAE",
        "MSE",
        "R2",
        "coverage",
        "width",
    ]
    columns = max(map(len, rows))
    padded = [row + [""] * (columns - len(row)) for row in rows]
    return tabulate(padded, header[:columns], disable_numparse=True)


def _parts(splits: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A split that mixes single words and phrases is shown as two, if it was measured so."""
    for split, metrics in splits.items():
        subtasks = metrics.get("by_subtask", {})
        if len(subtasks) > 1:
            yield from ((f"{split}, {name}", part) for name, part in subtasks.items())
        else:
            yield split, metrics


def cell(value: Any) -> str:
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)


GRADING = Grading[Mapping[str, Any]](
    row=dict,
    measure=evaluate,
    headline=("pearson", "mae"),
    error_header=errors.HEADER,
    worst_errors=lambda rows: map(errors.cells, errors.worst_first(rows)),
    flags=_flags,
    summary=_summary,
)
