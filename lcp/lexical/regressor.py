"""From features to complexity with NumPy alone: the mean of boosted trees and a kernel ridge regression."""

from dataclasses import dataclass

import numpy as np

from lcp.lexical.features import FEATURES
from lcp.regression.kernel import Kernel
from lcp.regression.trees import Trees

_FREQUENCY = FEATURES.index("rarest_lemma_zipf")
_FORM_FREQUENCY = FEATURES.index("rarest_zipf")


@dataclass(frozen=True)
class Bounds:
    """The range of the training data. Neither trees nor kernels know what to do outside it."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    frequency_slope: np.ndarray  # of a straight line through all the training data
    commonest_complexity: np.ndarray  # the mean label at the highest frequency

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray) -> "Bounds":
        features = np.where(np.isnan(features).all(axis=0), 0, features)  # a word list has no context at all
        low, high = np.nanpercentile(features, [0.5, 99.5], axis=0)
        clipped = features.clip(low, high)
        deviation = np.nanstd(clipped, axis=0)
        frequency = features[:, _FREQUENCY]
        return cls(
            low=low,
            high=high,
            mean=np.nanmean(clipped, axis=0),
            deviation=np.where(deviation > 0, deviation, 1),
            frequency_slope=np.polyfit(frequency, labels, deg=1)[0] if np.ptp(frequency) else np.zeros(()),
            commonest_complexity=labels[frequency >= high[_FREQUENCY]].mean(),
        )

    def standardise(self, features: np.ndarray) -> np.ndarray:
        standard = (features.clip(self.low, self.high) - self.mean) / self.deviation
        return np.nan_to_num(standard).astype(np.float32)  # what is missing becomes the mean

    def extrapolate(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Correct the scores of words commoner (`the`) or rarer (`xqzvtk`) than CompLex's nouns."""
        # A common lemma alone is no excess: `goods`, `EM` and `Heres` are not as easy as theirs.
        above = (features[:, _FORM_FREQUENCY] - self.high[_FREQUENCY]).clip(min=0)
        excess = above + (features[:, _FREQUENCY] - self.low[_FREQUENCY]).clip(max=0)
        # `she` and `would` are in neither WordNet nor the norms, which for a noun is a sign of difficulty.
        capped = np.where(excess > 0, np.minimum(scores, self.commonest_complexity), scores)
        return capped + self.frequency_slope * excess


@dataclass(frozen=True)
class Regressor:
    bounds: Bounds
    trees: Trees
    kernel: Kernel

    def predict(self, features: np.ndarray) -> np.ndarray:
        standard = self.bounds.standardise(features)
        within_bounds = (self.trees.predict(standard) + self.kernel.predict(standard)) / 2
        return self.bounds.extrapolate(features, within_bounds).clip(0, 1)
