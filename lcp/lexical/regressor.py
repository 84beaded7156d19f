"""From features to complexity with NumPy alone: the mean of boosted trees and a kernel ridge regression."""

from dataclasses import dataclass

import numpy as np

from lcp.lexical.features import FEATURES

FREQUENCY = FEATURES.index("rarest_lemma_zipf")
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

    def standardise(self, features: np.ndarray) -> np.ndarray:
        standard = (features.clip(self.low, self.high) - self.mean) / self.deviation
        return np.nan_to_num(standard).astype(np.float32)  # what is missing becomes the mean

    def extrapolate(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Correct the scores of words commoner (`the`) or rarer (`xqzvtk`) than CompLex's nouns."""
        # A common lemma alone is no excess: `goods`, `EM` and `Heres` are not as easy as theirs.
        above = (features[:, _FORM_FREQUENCY] - self.high[FREQUENCY]).clip(min=0)
        excess = above + (features[:, FREQUENCY] - self.low[FREQUENCY]).clip(max=0)
        # `she` and `would` are in neither WordNet nor the norms, which for a noun is a sign of difficulty.
        capped = np.where(excess > 0, np.minimum(scores, self.commonest_complexity), scores)
        return capped + self.frequency_slope * excess


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees, end to end. A leaf is its own child."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # for each node: where to go if feature <= threshold, and where otherwise
    value: np.ndarray
    depth: np.ndarray
    intercept: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        nodes = np.tile(self.roots, (len(features), 1))
        for _ in range(int(self.depth)):
            goes_right = np.take_along_axis(features, self.feature[nodes], axis=1) > self.threshold[nodes]
            nodes = self.children.take(2 * nodes + goes_right)
        return self.intercept + self.value[nodes].sum(axis=1)


@dataclass(frozen=True)
class Kernel:
    """A weighted sum of Gaussians around some of the training items."""

    landmarks: np.ndarray
    weights: np.ndarray
    gamma: np.ndarray
    intercept: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        points, landmarks = features.astype(np.float64), self.landmarks.astype(np.float64)
        distances = (points**2).sum(axis=1)[:, None] - 2 * points @ landmarks.T + (landmarks**2).sum(axis=1)
        return self.intercept + np.exp(-self.gamma * distances) @ self.weights


@dataclass(frozen=True)
class Regressor:
    bounds: Bounds
    trees: Trees
    kernel: Kernel

    def predict(self, features: np.ndarray) -> np.ndarray:
        standard = self.bounds.standardise(features)
        within_bounds = (self.trees.predict(standard) + self.kernel.predict(standard)) / 2
        return self.bounds.extrapolate(features, within_bounds).clip(0, 1)
