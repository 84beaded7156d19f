"""From scores to probabilities that mean what they say."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toeic.wrong_keys import CALIBRATION_SHARES, key_likelihood


def softmax(scores: ArrayLike, temperature: float) -> NDArray[np.float64]:
    scaled = np.asarray(scores, dtype=np.float64) / temperature
    weights = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def fit_temperature(scores: ArrayLike, answers: ArrayLike) -> float:
    """The temperature under which the keys are likeliest, if some share of them were drawn at random.

    Without that share, a bank's wrong keys would pass for the model's errors and flatten every answer.
    """
    counts = np.isfinite(scores).sum(axis=1)

    def log_posterior(temperature: float) -> float:
        of_keys = softmax(scores, temperature)[np.arange(len(counts)), np.asarray(answers)]
        likelihood = np.log(key_likelihood(of_keys, counts, CALIBRATION_SHARES[:, None])).sum(axis=1).max()
        # A pull towards 1, or a small validation set with no errors would ask for certainty.
        return likelihood - 2 * np.log(temperature) ** 2

    return float(max(np.geomspace(0.25, 16, 121), key=log_posterior))


def calibration_error(confidence: ArrayLike, correct: ArrayLike, bins: int = 10) -> float:
    """The expected gap between the chosen option's probability and its accuracy, over bins of equal width."""
    stated = np.asarray(confidence, dtype=np.float64)
    gaps = np.bincount(np.minimum(stated * bins, bins - 1).astype(int), weights=stated - np.asarray(correct))
    return float(np.abs(gaps).sum() / len(stated))
