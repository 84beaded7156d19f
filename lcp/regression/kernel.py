"""What the kernel regressions share: distances, the exact solution, and predicting from similarities."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

MAX_POINTS = 20_000  # two float32 matrices of their similarities take 3.2 GB


@dataclass(frozen=True)
class DualWeights:
    """A prediction is the intercept, plus a weighted sum of the similarities to some training points."""

    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def solve(cls, similarities: np.ndarray, noise: np.ndarray, labels: np.ndarray, **fields: Any) -> Self:
        """Exact kernel ridge regression. It reads the lower triangle of `similarities`, and overwrites it."""
        from scipy.linalg import cho_factor, cho_solve

        similarities[np.diag_indices(len(labels))] += noise
        # LAPACK would copy a matrix that is laid out by rows.
        factor = cho_factor(similarities.T, overwrite_a=True, check_finite=False)
        centred = (labels - labels.mean()).astype(similarities.dtype)
        return cls(cho_solve(factor, centred, check_finite=False), np.array(labels.mean()), **fields)

    def weigh(self, similarities: np.ndarray) -> np.ndarray:
        return self.intercept + similarities @ self.weights


@dataclass(frozen=True)
class Kernel(DualWeights):
    """A weighted sum of Gaussians around some of the training items."""

    landmarks: np.ndarray
    gamma: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        distances = squared_distances(features.astype(np.float64), self.landmarks.astype(np.float64))
        return self.weigh(np.exp(-self.gamma * distances))


def squared_distances(ones: Any, others: Any) -> Any:
    """Between the rows of two arrays or two tensors, or of stacks of them. It allocates one matrix."""
    distances = ones @ others.mT
    distances *= -2
    distances += (ones**2).sum(-1)[..., :, None]
    distances += (others**2).sum(-1)[..., None, :]
    return distances


def merge_repeats(
    inputs: Iterable[Hashable], labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct input: its first row, the mean of its labels, and their number."""
    first: dict[Hashable, int] = {}
    rows = [first.setdefault(key, row) for row, key in enumerate(inputs)]
    kept, point_of, counts = np.unique(rows, return_inverse=True, return_counts=True)
    return kept, np.bincount(point_of, labels) / counts, counts
