"""Pearson's correlation: of all the examples, and of bootstrap samples of whole clusters of them."""

from collections.abc import Sequence

import numpy as np

FEWEST_CLUSTERS = 10


def pearson(labels: Sequence[float], predictions: Sequence[float]) -> float | None:
    """None where it is undefined, as for a constant."""
    value = _from_sums(_terms(labels, [predictions]).sum(axis=1)[None]).item()
    return value if np.isfinite(value) else None


def resampled_pearsons(
    labels: Sequence[float], models: Sequence[Sequence[float]], clusters: Sequence[str], resamples: int
) -> np.ndarray:
    """[resamples, models], with NaN where a sample is constant. `models` holds each one's predictions."""
    cluster_of = np.unique(clusters, return_inverse=True)[1]
    sums = np.stack([np.bincount(cluster_of, term) for term in _terms(labels, models)], axis=1)
    random = np.random.default_rng(0)
    samples = [sums[random.integers(len(sums), size=len(sums))].sum(axis=0) for _ in range(resamples)]
    return _from_sums(np.array(samples))


def _terms(labels: Sequence[float], models: Sequence[Sequence[float]]) -> np.ndarray:
    """[terms, examples]. Pearson follows from their sums, so a sample costs a sum over clusters."""
    columns = np.array([labels, *models], dtype=np.float64)
    columns -= columns.mean(axis=1, keepdims=True)
    return np.vstack([np.ones(len(labels)), columns, columns**2, columns[0] * columns[1:]])


def _from_sums(sums: np.ndarray) -> np.ndarray:
    """From [samples, terms] to [samples, models]."""
    columns = sums.shape[1] // 3
    means, squares, products = np.split(sums[:, 1:] / sums[:, :1], [columns, 2 * columns], axis=1)
    variances = squares - means**2
    variances[variances <= 1e-12 * squares] = np.nan  # a constant, but for rounding
    covariances = products - means[:, :1] * means[:, 1:]
    return (covariances / np.sqrt(variances[:, :1] * variances[:, 1:])).clip(-1, 1)
