"""Paired tests: whether two models differ, judged on the same examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordlab.errors import WordLabError
from wordlab.report.correlation import FEWEST_CLUSTERS, pearson, resampled_pearsons

RESAMPLES = 10_000


@dataclass(frozen=True)
class Paired:
    first: float
    second: float
    p_value: float  # two-sided
    evidence: str


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> Paired:
    """The exact test: were the two equally good, each would win half of the examples on which they differ."""
    from scipy.stats import binomtest

    only_first = sum(one and not other for one, other in zip(first, second, strict=True))
    only_second = sum(other and not one for one, other in zip(first, second, strict=True))
    disputed = only_first + only_second
    p_value = float(binomtest(only_first, disputed).pvalue) if disputed else 1.0
    evidence = f"only A is right on {only_first:,}, only B on {only_second:,}"
    return Paired(sum(first) / len(first), sum(second) / len(second), p_value, evidence)


def pearson_bootstrap(
    labels: Sequence[float], first: Sequence[float], second: Sequence[float], clusters: Sequence[str]
) -> Paired:
    """Both models get each sample."""
    one, other = pearson(labels, first), pearson(labels, second)
    if one is None or other is None:
        raise WordLabError("Pearson is undefined where all labels or all of a run's predictions are equal.")
    gains = np.diff(resampled_pearsons(labels, [first, second], clusters, RESAMPLES))[:, 0]
    gains = gains[np.isfinite(gains)]
    if len(gains) < 0.99 * RESAMPLES or len(set(clusters)) < FEWEST_CLUSTERS:
        raise WordLabError("There are too few different targets, or different predictions, for a bootstrap.")

    rarer_side = min(np.count_nonzero(gains <= 0), np.count_nonzero(gains >= 0))
    p_value = min(1.0, 2 * (int(rarer_side) + 1) / (len(gains) + 1))
    evidence = "95% interval of the gain: {:+.4f} to {:+.4f}".format(*np.percentile(gains, [2.5, 97.5]))
    return Paired(one, other, p_value, evidence)
