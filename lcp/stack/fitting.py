"""A stack: an ensemble whose weights and intervals are fitted on its members' out-of-fold predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcp.regression.conformal import KINDS, Margins, rows_for


@dataclass(frozen=True)
class OutOfFold:
    """Each row was predicted by models that were trained without its fold."""

    predictions: np.ndarray  # rows by members
    labels: np.ndarray
    kinds: np.ndarray
    folds: np.ndarray

    def select(self, rows: np.ndarray) -> "OutOfFold":
        return OutOfFold(self.predictions[rows], self.labels[rows], self.kinds[rows], self.folds[rows])

    def without(self, member: int) -> "OutOfFold":
        return OutOfFold(np.delete(self.predictions, member, axis=1), self.labels, self.kinds, self.folds)


@dataclass(frozen=True)
class Stack:
    weights: np.ndarray  # KINDS by members, none below 0
    intercepts: np.ndarray
    margins: Margins

    @classmethod
    def fit(cls, seen: OutOfFold, coverage: float) -> "Stack":
        from scipy.optimize import nnls

        lines = []
        for kind in range(len(KINDS)):
            own = seen.select(rows_for(kind, seen.kinds))
            centre, mean = own.predictions.mean(axis=0), own.labels.mean()
            found = nnls(own.predictions - centre, own.labels - mean)[0]
            lines.append((found, mean - centre @ found))
        weights, intercepts = map(np.array, zip(*lines, strict=True))
        blended = _blend(seen.predictions, weights[seen.kinds], intercepts[seen.kinds])
        disagreement = seen.predictions.std(axis=1)
        return cls(weights, intercepts, Margins.fit(blended, disagreement, seen.labels, seen.kinds, coverage))

    def __call__(self, predictions: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """From items by members, to a row of prediction, low and high for each item."""
        blended = _blend(predictions, self.weights[kinds], self.intercepts[kinds])
        return self.margins.around(blended, predictions.std(axis=1), kinds)

    def as_json(self) -> dict[str, Any]:
        lines = zip(KINDS, self.weights, self.intercepts, self.margins.coefficients, strict=True)
        kinds = {
            kind: {"weights": weights.tolist(), "intercept": float(intercept), "margin": margin.tolist()}
            for kind, weights, intercept, margin in lines
        }
        return {"coverage": float(self.margins.coverage), **kinds}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Stack":
        weights, intercepts, margins = (
            np.array([saved[kind][key] for kind in KINDS], float)
            for key in ("weights", "intercept", "margin")
        )
        return cls(weights, intercepts, Margins(np.array(saved["coverage"], float), margins))


def cross_fit(seen: OutOfFold, coverage: float) -> np.ndarray:
    """Each row's prediction, low and high, from weights and intervals that were fitted on the other folds."""
    estimates = np.empty((len(seen.labels), 3))
    for fold in np.unique(seen.folds):
        own = seen.folds == fold
        estimates[own] = Stack.fit(seen.select(~own), coverage)(seen.predictions[own], seen.kinds[own])
    return estimates


def _blend(predictions: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    return ((predictions * weights).sum(axis=1) + intercepts).clip(0, 1)
