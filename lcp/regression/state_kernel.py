"""Exact kernel ridge regression on lexical inputs and transformer states, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from lcp.regression.kernel import DualWeights, merge_repeats, squared_distances

# A narrow Gaussian on the lexical inputs alone adds the sharp effects that a broad one smooths away.
_NARROW_GAMMA, _NARROW_SHARE = 0.5, 0.3
# The part of a label's noise that repeats of the same input share, and that averaging them leaves.
_SHARED_NOISE = 0.15


@dataclass(frozen=True)
class StateKernel(DualWeights):
    lexical: np.ndarray  # of each distinct training input
    states: np.ndarray  # the same, standardised, in float16
    mean: np.ndarray
    deviation: np.ndarray
    gammas: np.ndarray  # for the mean squared distance between lexical inputs, and between states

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
        noise = alpha * (_SHARED_NOISE + (1 - _SHARED_NOISE) / counts)
        fields = {
            "lexical": lexical,
            "states": stored,
            "mean": mean,
            "deviation": deviation,
            "gammas": gammas,
        }
        return cls.solve(_similarities(points, points, gammas), noise, labels, **fields)

    def predict(self, lexical: np.ndarray, states: np.ndarray) -> np.ndarray:
        asked = lexical, (states - self.mean) / self.deviation
        known = self.lexical, self.states.astype(np.float32)
        return self.weigh(_similarities(asked, known, self.gammas))


def _similarities(
    ones: tuple[np.ndarray, ...], others: tuple[np.ndarray, ...], gammas: np.ndarray
) -> np.ndarray:
    """Mostly in place, since these matrices are all the memory that the member takes."""
    lexical, broad = map(squared_distances, ones, others)
    lexical /= ones[0].shape[1]
    broad /= ones[1].shape[1]
    lexical_gamma, state_gamma = gammas.tolist()
    for narrow_row, broad_row in zip(lexical, broad, strict=True):
        broad_row[:] = np.exp(-lexical_gamma * narrow_row - state_gamma * broad_row)
        broad_row += _NARROW_SHARE * np.exp(-_NARROW_GAMMA * narrow_row)
    return broad
