"""Lexical features as a regressor wants them: with no gaps, within the training range, and on one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lcp.item import Item
from lcp.lexical.lexicon import Lexicon
from lcp.lexical.model import SHIPPED_FILE
from lcp.lexical.norms import norm_files, read_norms
from lcp.lexical.regressor import Bounds
from lcp.lexical.wide_features import WideFeaturizer
from lcp.regression.arrays import load_parts, save_parts
from wordlab.core.cache import cached

# For these, 0 means that nobody rated the word.
_RATINGS = (
    "familiarity",
    "age_of_acquisition",
    "concreteness",
    "earliness",
    "share_known",
    "subtitle_lower_case",
    "prevalence",
)
_FEWEST_RATED = 20
_RIDGE = 10.0
_CHUNK = 2048  # items whose features are in memory at once
_OPEN, _NORMS, _SCALES = "lexicon.npz", "norms.npz", "scales.npz"


@dataclass(frozen=True)
class Imputer:
    """A linear guess at each missing rating, from the standardised features that every word has."""

    columns: np.ndarray
    weights: np.ndarray  # [features, columns]
    intercepts: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, names: Sequence[str]) -> "Imputer":
        rated = np.array([name.endswith(_RATINGS) for name in names])
        columns = np.flatnonzero(rated & (np.count_nonzero(features, axis=0) >= _FEWEST_RATED))
        known = ~rated & ~is_context(names)
        plain = np.nan_to_num(features).astype(np.float64)
        mean, deviation = plain.mean(axis=0), plain.std(axis=0).clip(min=1e-3)
        weights, intercepts = np.zeros((len(names), len(columns))), np.zeros(len(columns))
        for place, column in enumerate(columns):
            rows = plain[plain[:, column] != 0]
            inputs, ratings = ((rows - mean) / deviation)[:, known], rows[:, column]
            centred = inputs - inputs.mean(axis=0)
            found = np.linalg.solve(centred.T @ centred + _RIDGE * np.eye(known.sum()), centred.T @ ratings)
            weights[known, place], intercepts[place] = found, ratings.mean() - inputs.mean(axis=0) @ found
        return cls(columns, weights, intercepts, mean, deviation)

    def fill(self, features: np.ndarray) -> np.ndarray:
        guesses = np.nan_to_num((features - self.mean) / self.deviation) @ self.weights + self.intercepts
        filled = features.copy()
        filled[:, self.columns] = np.where(features[:, self.columns] == 0, guesses, features[:, self.columns])
        return filled


@dataclass(frozen=True)
class LexicalInputs:
    lexicon: Lexicon
    norms: Lexicon | None
    imputer: Imputer
    bounds: Bounds

    @classmethod
    def fit(cls, items: Sequence[Item], norms: bool) -> tuple["LexicalInputs", np.ndarray]:
        """The inputs' scales as `items` have them, and those items' inputs."""
        tables = _lexicon(SHIPPED_FILE), _lexicon(_cached_norms()) if norms else None
        featurize = _featurizer(*tables)
        features = featurize(items)
        imputer = Imputer.fit(features, featurize.names)
        features = imputer.fill(features)
        bounds = Bounds.fit(features, np.array([item.complexity for item in items]))
        return cls(*tables, imputer, bounds), bounds.standardise(features)

    def save(self, folder: Path) -> None:
        save_parts(folder / _OPEN, [self.lexicon])
        save_parts(folder / _SCALES, [self.imputer, self.bounds])
        if self.norms:
            save_parts(folder / _NORMS, [self.norms])

    @classmethod
    def load(cls, folder: Path) -> "LexicalInputs":
        norms = _lexicon(folder / _NORMS) if (folder / _NORMS).exists() else None
        return cls(_lexicon(folder / _OPEN), norms, *load_parts(folder / _SCALES, Imputer, Bounds))

    @cached_property
    def featurize(self) -> WideFeaturizer:
        return _featurizer(self.lexicon, self.norms)

    def __call__(self, items: Sequence[Item]) -> np.ndarray:
        return self.bounds.standardise(self.imputer.fill(self.featurize(items)))

    def predict(
        self, items: Sequence[Item], regress: Callable[[Sequence[Item], np.ndarray], Any]
    ) -> np.ndarray:
        """What `regress` makes of items and their inputs, corrected for frequencies that it never met."""
        scores = []
        for first in range(0, len(items), _CHUNK):
            chunk = items[first : first + _CHUNK]
            features = self.imputer.fill(self.featurize(chunk))
            scores.append(
                self.bounds.extrapolate(features, regress(chunk, self.bounds.standardise(features)))
            )
        return np.concatenate(scores)


def is_context(names: Sequence[str]) -> np.ndarray:
    return np.array([name.startswith("context_") for name in names])


def _cached_norms() -> Path:
    files = norm_files()
    return cached("norms", files, lambda entry: save_parts(entry / _NORMS, [read_norms(files)])) / _NORMS


def _lexicon(file: Path) -> Lexicon:
    return load_parts(file, Lexicon)[0]


# Members and folds have equal copies of the tables, and so share one memory of the words that they have met.
_featurizer = cache(WideFeaturizer)
