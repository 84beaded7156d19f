"""Conformal prediction intervals, from errors on targets that the model had not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcp.item import Item
from wordlab.errors import WordLabError

# A kind of item has its own weights and intervals, since it has its own errors.
KINDS = ("single", "multi", "single_bare", "multi_bare")

_FEWEST_ROWS = 200  # for a kind to be fitted on its own
_WHOLE_SCALE = np.array([1.0, 0, 0])


def kinds_of(items: Sequence[Item]) -> np.ndarray:
    """Each item's place in KINDS."""
    return np.array([2 * item.is_bare + item.is_multiword for item in items], int)


def rows_for(kind: int, kinds: np.ndarray) -> np.ndarray:
    """The rows to fit a kind on: its own if there are enough, else those that are as bare as it, else all."""
    choices = (kinds == kind, kinds // 2 == kind // 2)
    return next((rows for rows in choices if rows.sum() >= _FEWEST_ROWS), np.ones(len(kinds), bool))


def conformal_rank(rows: int, coverage: float) -> int:
    """Which of `rows` errors, from the smallest, a new one stays within with probability `coverage`."""
    rank = _rank(rows, coverage)
    if rank > rows:
        raise WordLabError(f"{rows:,} rows are too few for {coverage:.1%} intervals. Lower stack.coverage.")
    return rank


@dataclass(frozen=True)
class Margins:
    """An interval's half-width grows with the prediction, and with the members' disagreement about it."""

    coverage: np.ndarray
    coefficients: np.ndarray  # KINDS by (constant, prediction, disagreement)

    @classmethod
    def fit(
        cls,
        predictions: np.ndarray,
        disagreement: np.ndarray,
        labels: np.ndarray,
        kinds: np.ndarray,
        coverage: float,
    ) -> "Margins":
        from scipy.optimize import nnls

        coefficients = []
        for kind in range(len(KINDS)):
            rows = rows_for(kind, kinds)
            signs, errors = _signs(predictions, disagreement)[rows], np.abs(labels - predictions)[rows]
            scale = nnls(signs, errors)[0]
            scale[0] = max(scale[0], errors.mean() / 4, 1e-9)  # no prediction is certain
            # Other kinds may lend their shape, but only a kind's own errors can vouch for its width.
            ratios = np.sort((errors / (signs @ scale))[kinds[rows] == kind])
            rank = _rank(len(ratios), coverage)
            coefficients.append(scale * ratios[rank - 1] if rank <= len(ratios) else _WHOLE_SCALE)
        return cls(np.array(coverage), np.array(coefficients))

    def around(self, predictions: np.ndarray, disagreement: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """A row of prediction, low and high for each item."""
        margins = (_signs(predictions, disagreement) * self.coefficients[kinds]).sum(axis=1)
        return np.column_stack([predictions, predictions - margins, predictions + margins]).clip(0, 1)


def _rank(rows: int, coverage: float) -> int:
    return math.ceil(round((rows + 1) * coverage, 9))


def _signs(predictions: np.ndarray, disagreement: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(predictions)), predictions, disagreement])
