"""Paired tests: whether two models, or two groups of seeds, differ when judged on the same examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wordlab.errors import WordLabError
from wordlab.report.correlation import FEWEST_CLUSTERS, pearson, resampled_pearsons

RESAMPLES = 10_000

Models = Sequence[Sequence[float]]  # each one's predictions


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
    (one,), (other,), gains = _pearson_gains(labels, [first], [second], clusters)
    rarer_side = min(np.count_nonzero(gains <= 0), np.count_nonzero(gains >= 0))
    p_value = min(1.0, 2 * (int(rarer_side) + 1) / (len(gains) + 1))
    evidence = "95% interval of the gain: {:+.4f} to {:+.4f}".format(*np.percentile(gains, [2.5, 97.5]))
    return Paired(one, other, p_value, evidence)


def accuracy_over_seeds(first: Sequence[Sequence[bool]], second: Sequence[Sequence[bool]]) -> Paired:
    """Each side is [seeds, examples]."""
    ours, theirs = np.array(first, dtype=float), np.array(second, dtype=float)
    gains = theirs.mean(axis=0) - ours.mean(axis=0)
    if len(gains) < 2:
        raise WordLabError("One example is too few for a test.")
    of_examples = gains.var(ddof=1) / len(gains), len(gains) - 1
    return welch(ours.mean(axis=1), theirs.mean(axis=1), of_examples, "{:+.2%}")


def pearson_over_seeds(
    labels: Sequence[float], first: Models, second: Models, clusters: Sequence[str]
) -> Paired:
    ours, theirs, gains = _pearson_gains(labels, first, second, clusters)
    return welch(ours, theirs, (gains.var(ddof=1), len(set(clusters)) - 1), "{:+.4f}")


def welch(first: ArrayLike, second: ArrayLike, of_examples: tuple[float, int], form: str) -> Paired:
    """Welch's t-test of the seeds' scores, with one more variance: that of the gain over samples of examples.

    `of_examples` is that variance and its degrees of freedom. The luck of one seed on one example is in both
    variances, so the test errs on the safe side. A bootstrap of a few seeds would err on the other.
    """
    from scipy.stats import t

    ours, theirs = np.asarray(first), np.asarray(second)
    of_seeds = [(side.var(ddof=1) / len(side), len(side) - 1) for side in (ours, theirs) if len(side) > 1]
    variances, freedoms = np.array([*of_seeds, of_examples]).T
    gain, error = theirs.mean() - ours.mean(), np.sqrt(variances.sum())
    p_value, margin = float(gain == 0), 0.0
    if error:
        freedom = error**4 / (variances**2 / freedoms).sum()  # Satterthwaite's
        p_value, margin = 2 * t.sf(abs(gain) / error, freedom), t.ppf(0.975, freedom) * error
    evidence = f"95% interval of the gain: {form.format(gain - margin)} to {form.format(gain + margin)}"
    return Paired(float(ours.mean()), float(theirs.mean()), float(p_value), evidence)


def _pearson_gains(
    labels: Sequence[float], first: Models, second: Models, clusters: Sequence[str]
) -> tuple[list[float], list[float], np.ndarray]:
    """Each side's Pearsons, and the gain in their mean on each bootstrap sample."""
    models, split = [*first, *second], len(first)
    scores = [score for model in models if (score := pearson(labels, model)) is not None]
    if len(scores) < len(models):
        raise WordLabError("Pearson is undefined where all labels or all of a run's predictions are equal.")
    samples = resampled_pearsons(labels, models, clusters, RESAMPLES)
    gains = samples[:, split:].mean(axis=1) - samples[:, :split].mean(axis=1)
    gains = gains[np.isfinite(gains)]
    if len(gains) < 0.99 * RESAMPLES or len(set(clusters)) < FEWEST_CLUSTERS:
        raise WordLabError("There are too few different targets, or different predictions, for a bootstrap.")
    return scores[:split], scores[split:], gains
