"""Fitting the shipped model's regressor with scikit-learn, and cross-validating it."""

from collections.abc import Sequence

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge

from lcp.item import Item
from lcp.lexical.regressor import Bounds, Regressor
from lcp.regression.kernel import Kernel
from lcp.regression.trees import Trees
from lcp.splitting import deal_folds

SEED = 0
FOLDS = 5


def fit(features: np.ndarray, labels: np.ndarray) -> Regressor:
    bounds = Bounds.fit(features, labels)
    standard = bounds.standardise(features)
    trees = Trees.boost(
        standard, labels, trees=300, depth=5, learning_rate=0.03, feature_share=0.2, seed=SEED
    )
    gaussians = Nystroem(gamma=0.006, n_components=min(600, len(labels)), random_state=SEED)
    ridge = Ridge(alpha=0.5).fit(gaussians.fit_transform(standard.astype(np.float64)), labels)
    return Regressor(bounds, trees, export_kernel(gaussians, ridge))


def cross_validate(views: np.ndarray, labels: np.ndarray, items: Sequence[Item]) -> np.ndarray:
    """Predict each item with a regressor that never saw its target, as on CompLex's test set.

    `views` is [views, items, features]. The first view is learnt from, and all are predicted.
    """
    predictions, folds = np.empty(views.shape[:2]), deal_folds(items, FOLDS, SEED)
    for fold in np.unique(folds):
        unseen = folds == fold
        regressor = fit(views[0, ~unseen], labels[~unseen])
        predictions[:, unseen] = [regressor.predict(view[unseen]) for view in views]
    return predictions


def export_kernel(gaussians: Nystroem, ridge: Ridge) -> Kernel:
    return Kernel(
        landmarks=gaussians.components_.astype(np.float32),
        weights=gaussians.normalization_.T @ ridge.coef_,
        gamma=np.array(gaussians.gamma),
        intercept=np.array(ridge.intercept_),
    )
