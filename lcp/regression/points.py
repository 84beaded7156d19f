"""Training rows with equal inputs, as one point."""

from collections.abc import Hashable, Iterable

import numpy as np

MAX_POINTS = 20_000  # two float32 matrices of their similarities take 3.2 GB


def merge_repeats(
    inputs: Iterable[Hashable], labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct input: its first row, the mean of its labels, and their number."""
    first: dict[Hashable, int] = {}
    rows = [first.setdefault(key, row) for row, key in enumerate(inputs)]
    kept, point_of, counts = np.unique(rows, return_inverse=True, return_counts=True)
    return kept, np.bincount(point_of, labels) / counts, counts
