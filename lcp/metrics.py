"""SemEval-2021's five measures. One that is undefined, such as a constant's correlation, is None."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import functional

from lcp.item import is_multiword
from wordlab.report.correlation import FEWEST_CLUSTERS, pearson, resampled_pearsons

MEASURES = ("pearson", "spearman", "mae", "mse", "r2")

_RESAMPLES = 2000


def regression_metrics(predictions: Tensor, labels: Tensor) -> dict[str, float | None]:
    predictions, labels = predictions.double(), labels.double()
    correlation = pearson(labels.tolist(), predictions.tolist())
    values = {
        "spearman": math.nan if correlation is None else functional.spearman_corrcoef(predictions, labels),
        "mae": functional.mean_absolute_error(predictions, labels),
        "mse": functional.mean_squared_error(predictions, labels),
        "r2": _r2(predictions, labels) if labels.max() > labels.min() else math.nan,
    }
    others = {name: float(value) if math.isfinite(value) else None for name, value in values.items()}
    return {"pearson": correlation, **others}


def fisher_interval(correlation: float | None, count: int) -> list[float] | None:
    """Pearson's 95% interval by Fisher's transformation, which takes the rows to be independent."""
    if correlation is None or count <= 3:
        return None
    if abs(correlation) >= 1:
        return [correlation, correlation]
    margin = NormalDist().inv_cdf(0.975) / math.sqrt(count - 3)
    return [math.tanh(math.atanh(correlation) + side * margin) for side in (-1, 1)]


def evaluate(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The measures of a predictions file's rows, overall and `by_corpus`."""
    corpora = sorted({row["corpus"] for row in rows} - {""})
    by_corpus = {name: _measure([row for row in rows if row["corpus"] == name]) for name in corpora}
    return _measure(rows) | {"by_corpus": by_corpus}


def evaluate_closely(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """As `evaluate`, and also `by_subtask`, with bootstrap intervals and the coverage of the rows' own."""
    subtasks = {name: _measure_closely(own) for name, own in _by_subtask(rows).items()}
    whole = _measure_closely(rows) if len(subtasks) > 1 else next(iter(subtasks.values()))
    return evaluate(rows) | whole | {"by_subtask": subtasks}


def pearson_by_subtask(rows: Sequence[Mapping[str, Any]]) -> dict[str, float | None]:
    return {name: _measure(own)["pearson"] for name, own in _by_subtask(rows).items()}


def bootstrap_interval(rows: Sequence[Mapping[str, Any]]) -> list[float] | None:
    """Pearson's 95% interval, from resampling whole targets: the rows of one are not independent."""
    targets = [row["token"].casefold() for row in rows]
    labels, predictions = ([row[name] for row in rows] for name in ("complexity", "prediction"))
    if len(set(targets)) < FEWEST_CLUSTERS or pearson(labels, predictions) is None:
        return None
    pearsons = resampled_pearsons(labels, [predictions], targets, _RESAMPLES)
    return np.nanpercentile(pearsons, [2.5, 97.5]).tolist()


def _column(rows: Sequence[Mapping[str, Any]], name: str) -> Tensor:
    return torch.tensor([row[name] for row in rows], dtype=torch.float64)


def _r2(predictions: Tensor, labels: Tensor) -> Tensor:
    # torchmetrics takes a sum of squares below 1e-4 for 0, and would call close labels a perfect fit.
    scale = 1e3 / labels.std()
    return functional.r2_score(predictions * scale, labels * scale)


def _measure(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    metrics = regression_metrics(_column(rows, "prediction"), _column(rows, "complexity"))
    return {
        "count": len(rows),
        **metrics,
        **_interval("fisher", fisher_interval(metrics["pearson"], len(rows))),
    }


def _interval(kind: str, ends: list[float] | None) -> dict[str, Any]:
    return {"pearson_interval": ends, "pearson_interval_kind": kind}


def _measure_closely(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    metrics = _measure(rows) | _interval("bootstrap", bootstrap_interval(rows))
    if "low" in rows[0]:
        metrics["coverage"] = fmean(row["low"] <= row["complexity"] <= row["high"] for row in rows)
        metrics["width"] = fmean(row["high"] - row["low"] for row in rows)
    return metrics


def _by_subtask(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Mapping[str, Any]]]:
    subtasks = {
        name: [row for row in rows if is_multiword(row["token"]) == wanted]
        for name, wanted in (("single", False), ("multi", True))
    }
    return {name: own for name, own in subtasks.items() if own}
