"""A stack: an ensemble whose weights and intervals are fitted on its members' out-of-fold predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from lcp.blend import Blend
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


def fit_blend(seen: OutOfFold, coverage: float) -> Blend:
    """A line for each kind of item, with no weight below 0, and conformal intervals around it."""
    lines = []
    for kind in range(len(KINDS)):
        own = seen.select(rows_for(kind, seen.kinds))
        centre, mean = own.predictions.mean(axis=0), own.labels.mean()
        found = nnls(own.predictions - centre, own.labels - mean)[0]
        lines.append((found, mean - centre @ found))
    blend = Blend(*map(np.array, zip(*lines, strict=True)))  # type: ignore[arg-type]
    blended, disagreement = blend(seen.predictions, seen.kinds)[:, 0], seen.predictions.std(axis=1)
    return replace(blend, margins=Margins.fit(blended, disagreement, seen.labels, seen.kinds, coverage))


def cross_fit(seen: OutOfFold, coverage: float) -> np.ndarray:
    """Each row's prediction, low and high, from weights and intervals that were fitted on the other folds."""
    estimates = np.empty((len(seen.labels), 3))
    for fold in np.unique(seen.folds):
        own = seen.folds == fold
        estimates[own] = fit_blend(seen.select(~own), coverage)(seen.predictions[own], seen.kinds[own])
    return estimates
