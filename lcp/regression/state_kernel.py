"""Exact kernel ridge regression on lexical inputs and transformer states, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from lcp.regression.points import merge_repeats

# A narrow Gaussian on the lexical inputs alone adds the sharp effects that a broad one smooths away.
_NARROW_GAMMA, _NARROW_SHARE = 0.5, 0.3
# The part of a label's noise that repeats of the same input share, and that averaging them leaves.
_SHARED_NOISE = 0.15


@dataclass(frozen=True)
class StateKernel:
    lexical: np.ndarray  # of each distinct training input
    states: np.ndarray  # the same, standardised, in float16
    mean: np.ndarray
    deviation: np.ndarray
    gammas: np.ndarray  # for the mean squared distance between lexical inputs, and between states
    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(
        cls, lexical: np.ndarray, states: np.ndarray, labels: np.ndarray, gammas: np.ndarray, alpha: float
    ) -> "StateKernel":
        """Equal inputs become one point with their mean label, which for targets alone halves the points."""
        inputs = (row.tobytes() for row in np.hstack([lexical, states]))
        kept, labels, counts = merge_repeats(inputs, labels)
        lexical, states = lexical[kept], states[kept]

        mean, deviation = states.mean(axis=0), states.std(axis=0).clip(min=1e-3)
        stored = ((states - mean) / deviation).astype(np.float16)
        points = lexical, stored.astype(np.float32)
        similarities = _similarities(points, points, gammas)
        similarities[np.diag_indices(len(kept))] += alpha * (_SHARED_NOISE + (1 - _SHARED_NOISE) / counts)
        factor = cho_factor(similarities.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, (labels - labels.mean()).astype(np.float32), check_finite=False)
        return cls(lexical, stored, mean, deviation, gammas, weights, np.array(labels.mean()))

    def predict(self, lexical: np.ndarray, states: np.ndarray) -> np.ndarray:
        asked = lexical, (states - self.mean) / self.deviation
        known = self.lexical, self.states.astype(np.float32)
        return self.intercept + _similarities(asked, known, self.gammas) @ self.weights


def _similarities(
    ones: tuple[np.ndarray, ...], others: tuple[np.ndarray, ...], gammas: np.ndarray
) -> np.ndarray:
    """Mostly in place, since these matrices are all the memory that the member takes."""
    lexical, broad = map(_distances, ones, others)
    lexical_gamma, state_gamma = gammas.tolist()
    for narrow_row, broad_row in zip(lexical, broad, strict=True):
        broad_row[:] = np.exp(-lexical_gamma * narrow_row - state_gamma * broad_row)
        broad_row += _NARROW_SHARE * np.exp(-_NARROW_GAMMA * narrow_row)
    return broad


def _distances(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    distances = ones @ others.T
    distances *= -2 / ones.shape[1]
    distances += (ones**2).mean(axis=1)[:, None]
    distances += (others**2).mean(axis=1)
    return distances
