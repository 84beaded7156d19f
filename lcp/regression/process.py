"""Exact Gaussian process regression on lexical features and on several views: transformers' states."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lcp.regression.arrays import load_parts, save_parts
from lcp.regression.covariance import Covariance, Points, deal_batches, learn_covariance
from lcp.regression.kernel import DualWeights

COMPONENTS = 256  # principal components that are kept of a view
_CHUNK = 512  # rows of covariances at once


@dataclass(frozen=True)
class Inputs:
    features: np.ndarray  # [items, features], standardised
    states: Sequence[np.ndarray]  # [items, width] for each view
    is_phrase: np.ndarray


@dataclass(frozen=True)
class Projection:
    """From each view's states, side by side, to the principal components of their standard scores."""

    mean: Tensor
    axes: Tensor  # [all the views' widths, components]

    @classmethod
    def fit(cls, states: Sequence[np.ndarray]) -> "Projection":
        components = min(COMPONENTS, *(view.shape[1] for view in states))
        means, axes = [], []
        for view in map(torch.from_numpy, states):
            deviation, mean = torch.std_mean(view, dim=0, correction=0)
            deviation = deviation.clamp(min=1e-3)
            standard = (view - mean) / deviation
            principal = torch.linalg.eigh(standard.T @ standard).eigenvectors[:, -components:]
            means.append(mean)
            axes.append(principal / deviation[:, None] / (view.shape[1] * len(states)) ** 0.5)
        return cls(torch.cat(means), torch.cat(axes))

    def __call__(self, inputs: Inputs) -> Points:
        widths = [view.shape[1] for view in inputs.states]
        parts = zip(inputs.states, self.mean.split(widths), self.axes.split(widths), strict=True)
        return Points(
            torch.from_numpy(inputs.features) / inputs.features.shape[1] ** 0.5,
            torch.stack([(torch.from_numpy(view) - mean) @ axes for view, mean, axes in parts], dim=1),
            torch.from_numpy(inputs.is_phrase).long(),
        )


@dataclass(frozen=True)
class GaussianProcess:
    projection: Projection
    known: Points
    covariance: Covariance
    dual: DualWeights

    @classmethod
    def fit(
        cls,
        inputs: Inputs,
        labels: np.ndarray,
        counts: np.ndarray,
        targets: np.ndarray,
        steps: int,
        seed: int,
    ) -> "GaussianProcess":
        """Each label is the mean of `counts` ratings. `targets` numbers the rows by their target."""
        projection = Projection.fit(inputs.states)
        points, repeats = projection(inputs), torch.from_numpy(counts)
        standard = torch.from_numpy((labels - labels.mean()) / max(labels.std(), 1e-6)).float()
        covariance = learn_covariance(points, standard, repeats, deal_batches(targets, seed), steps)

        # The factorisation reads only the lower triangle.
        matrix = torch.zeros(len(labels), len(labels))
        for start in range(0, len(labels), _CHUNK):
            end = start + _CHUNK
            ones, others = points[start:end], points[:end]
            matrix[start:end, :end] = covariance.between(ones, others, ones.view_distances(others))
        dual = DualWeights.solve(matrix.numpy(), covariance.noise_of(points, repeats).numpy(), labels)
        return cls(projection, points, covariance, dual)

    def predict(self, inputs: Inputs) -> np.ndarray:
        asked, scores = self.projection(inputs), []
        for start in range(0, len(inputs.features), _CHUNK):
            ones = asked[start : start + _CHUNK]
            covariances = self.covariance.between(ones, self.known, ones.view_distances(self.known))
            scores.append(self.dual.weigh(covariances.numpy()))
        return np.concatenate(scores)

    def save(self, file: Path) -> None:
        save_parts(file, vars(self).values(), compress=False)

    @classmethod
    def load(cls, file: Path) -> "GaussianProcess":
        tensors = load_parts(file, Projection, Points, Covariance, convert=torch.from_numpy)
        return cls(*tensors, *load_parts(file, DualWeights))
