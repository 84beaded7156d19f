"""Sums of decision trees: fitted by scikit-learn, and run with NumPy alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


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

    @classmethod
    def boost(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        *,
        trees: int,
        depth: int,
        learning_rate: float,
        feature_share: float,
        seed: int,
    ) -> "Trees":
        """Gradient boosting. Each split chooses among a random `feature_share` of the features."""
        from sklearn.ensemble import GradientBoostingRegressor

        boosted = GradientBoostingRegressor(
            n_estimators=trees,
            learning_rate=learning_rate,
            max_depth=depth,
            max_features=feature_share,
            subsample=0.6 if len(labels) > 1 else 1,
            min_samples_leaf=20,
            random_state=seed,
        ).fit(features, labels)
        return cls.flatten(boosted.estimators_[:, 0], learning_rate, boosted.init_.constant_.item())

    @classmethod
    def flatten(cls, estimators: Iterable[Any], weight: float, intercept: float) -> "Trees":
        """The weighted sum of scikit-learn's fitted trees."""
        trees = [estimator.tree_ for estimator in estimators]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.stack([tree.children_left, tree.children_right], axis=1)
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        return cls(
            roots=roots,
            feature=np.concatenate([tree.feature.clip(min=0) for tree in trees]),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=np.concatenate(children),
            value=weight * np.concatenate([tree.value.ravel() for tree in trees]),
            depth=np.array(max(tree.max_depth for tree in trees)),
            intercept=np.array(intercept),
        )

    def predict(self, features: np.ndarray) -> np.ndarray:
        nodes = np.tile(self.roots, (len(features), 1))
        for _ in range(int(self.depth)):
            goes_right = np.take_along_axis(features, self.feature[nodes], axis=1) > self.threshold[nodes]
            nodes = self.children.take(2 * nodes + goes_right)
        return self.intercept + self.value[nodes].sum(axis=1)
