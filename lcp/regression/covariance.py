"""A Gaussian process's covariance, which learns how much each lexical feature and each view matters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lcp.regression.kernel import squared_distances

_BATCH = 1300  # points; a step's cost grows with the cube of this
_MOST_BATCHES = 6  # their distances stay in memory
_LEARNING_RATE = 0.12
_PRIOR = 0.5  # how hard each setting is pulled to the others of its kind
_LEAST_NOISE = 0.005

# The covariance starts as a broad term on everything, and a narrower one that is mostly lexical.
_FEATURE_WEIGHTS, _VIEW_WEIGHTS, _SCALES = (0.12, 0.5), (0.3, 0.05), (0.9, 0.45)
_SLOPE = 0.37
_NOISE = ((0.02, 0.02), (0.27, 0.35))  # shared by repeats, and each label's own; for words and phrases


@dataclass(frozen=True)
class Points:
    """Scaled so that the squared distances in the features, and in all the views, are each about 2."""

    features: Tensor
    views: Tensor  # [points, views, components]
    kinds: Tensor  # 0 for a word, and 1 for a phrase

    def __getitem__(self, rows: Tensor | slice) -> "Points":
        return Points(self.features[rows], self.views[rows], self.kinds[rows])

    def view_distances(self, others: "Points") -> Tensor:
        return squared_distances(self.views.transpose(0, 1), others.views.transpose(0, 1))


@dataclass(frozen=True)
class Covariance:
    """A linear term on the features, plus terms of scale x scale / (1 + weighted squared distance)."""

    slopes: Tensor  # [features]
    feature_weights: Tensor  # [terms, features]
    view_weights: Tensor  # [terms, views]
    scales: Tensor  # [terms, kinds]
    noise: Tensor  # [shared or own, kinds]

    def between(self, ones: Points, others: Points, view_distances: Tensor) -> Tensor:
        total = (ones.features * self.slopes**2) @ others.features.T
        apart = torch.tensordot(self.view_weights, view_distances, dims=1)
        for in_views, stretch, scale in zip(apart, self.feature_weights.sqrt(), self.scales, strict=True):
            in_features = squared_distances(ones.features * stretch, others.features * stretch)
            total = total + scale[ones.kinds].outer(scale[others.kinds]) / (1 + in_features + in_views)
        return total

    def noise_of(self, points: Points, counts: Tensor) -> Tensor:
        """The variance of the mean of `counts` labels."""
        shared, own = self.noise[:, points.kinds]
        return shared + own / counts


def deal_batches(groups: np.ndarray, seed: int) -> Sequence[Tensor]:
    """Random batches of rows that keep a group together, since its rows tell noise from signal."""
    order = np.argsort(np.random.default_rng(seed).permutation(groups.max() + 1)[groups], kind="stable")
    return torch.from_numpy(order).tensor_split(max(1, round(len(order) / _BATCH)))[:_MOST_BATCHES]


def learn_covariance(
    points: Points, labels: Tensor, counts: Tensor, batches: Sequence[Tensor], steps: int
) -> Covariance:
    """Maximises the marginal likelihood. A setting is its start, times its row's factor and its own."""
    features, views = points.features.shape[1], points.views.shape[1]
    starts = [
        torch.full([features], _SLOPE),
        torch.tensor(_FEATURE_WEIGHTS)[:, None].expand(-1, features),
        torch.tensor(_VIEW_WEIGHTS)[:, None].expand(-1, views),
        torch.tensor(_SCALES)[:, None].expand(-1, 2),
        torch.tensor(_NOISE),
    ]
    shared = [torch.zeros(*start.shape[:-1], 1, requires_grad=True) for start in starts]
    own = [torch.zeros(start.shape, requires_grad=True) for start in starts]

    def covariance() -> Covariance:
        *others, noise = (start * (a + b).exp() for start, a, b in zip(starts, shared, own, strict=True))
        # Labels with no noise at all would leave a matrix that float32 cannot factorise.
        return Covariance(*others, noise.clamp(min=_LEAST_NOISE))  # type: ignore[call-arg]

    distances = [points[rows].view_distances(points[rows]) for rows in batches]
    optimizer = torch.optim.Adam([*shared, *own], betas=(0.8, 0.95))
    for step in range(steps):
        rows, view_distances, now = batches[step % len(batches)], distances[step % len(batches)], covariance()
        batch = points[rows]
        matrix = now.between(batch, batch, view_distances) + now.noise_of(batch, counts[rows]).diag()
        misfit = (matrix * likelihood_gradient(matrix.detach(), labels[rows])).sum() * len(batches)
        optimizer.zero_grad()
        (misfit + _PRIOR * sum(factors.square().sum() for factors in own)).backward()
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(1, 2.5 * (1 - step / steps))
        optimizer.step()
    with torch.no_grad():
        return covariance()


def likelihood_gradient(matrix: Tensor, labels: Tensor) -> Tensor:
    """Of minus the labels' log-likelihood, by their covariance, in closed form."""
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(matrix))
    weights = inverse @ labels
    return (inverse - weights.outer(weights)) / 2
