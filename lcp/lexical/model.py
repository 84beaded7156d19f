"""The lexical model, and its file: an archive of plain arrays."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lcp.item import Item
from lcp.lexical.features import FEATURES, Featurizer
from lcp.lexical.lexicon import Lexicon
from lcp.lexical.regressor import Bounds, Regressor
from lcp.regression.arrays import load_parts, save_parts
from lcp.regression.conformal import Margins, kinds_of
from lcp.regression.kernel import Kernel
from lcp.regression.trees import Trees
from wordlab.errors import WordLabError

SHIPPED_FILE = Path(__file__).with_name("model.npz")

_BATCH = 512  # keeps the arrays of items by trees and items by landmarks to a few megabytes


class LexicalModel:
    name = "built-in lexical model"

    def __init__(self, lexicon: Lexicon, regressor: Regressor, margins: Margins) -> None:
        self.lexicon, self.regressor, self.margins = lexicon, regressor, margins
        self.coverage = float(margins.coverage)
        self._featurize = Featurizer(lexicon)

    def estimate(self, items: Sequence[Item]) -> np.ndarray:
        return self.margins.around(self.predict(items), np.zeros(len(items)), kinds_of(items))

    def predict(self, items: Sequence[Item]) -> np.ndarray:
        scores = np.empty(len(items))
        for first in range(0, len(items), _BATCH):
            batch = slice(first, first + _BATCH)
            scores[batch] = self.regressor.predict(self._featurize(items[batch]))
        return scores

    def save(self, file: Path) -> None:
        parts = [
            self.lexicon,
            self.margins,
            self.regressor.bounds,
            self.regressor.trees,
            self.regressor.kernel,
        ]
        save_parts(file, parts, features=np.array(FEATURES))

    @classmethod
    def load(cls, file: Path = SHIPPED_FILE) -> "LexicalModel":
        with np.load(file, allow_pickle=False) as arrays:
            if tuple(arrays["features"]) != FEATURES:
                raise WordLabError(
                    f"{file} was fitted on other features than lcp/lexical/features.py computes. "
                    "Rebuild it with `python -m lcp.lexical.build`."
                )
        lexicon, margins, *regressor = load_parts(file, Lexicon, Margins, Bounds, Trees, Kernel)
        return cls(lexicon, Regressor(*regressor), margins)
