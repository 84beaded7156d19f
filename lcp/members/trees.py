"""Gradient-boosted trees on lexical features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcp.datamodule import RatedWords
from lcp.lexical.inputs import LexicalInputs
from lcp.members.base import Predict
from lcp.members.lexical import LexicalMember
from lcp.regression.arrays import load_parts, save_parts
from lcp.regression.trees import Trees
from wordlab.core.checks import Count, Positive
from wordlab.runs.context import RunContext
from wordlab.runs.job import Label
from wordlab.training.settings import Runtime

_TREES = "trees.npz"


@dataclass(frozen=True)
class TreesMember(LexicalMember):
    trees: Count = 300
    depth: Count = 5
    learning_rate: Positive = 0.03

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        items = data.splits.train
        inputs, lexical = LexicalInputs.fit(items, self.norms)
        trees = Trees.boost(
            lexical,
            np.array([item.complexity for item in items]),
            trees=self.trees,
            depth=self.depth,
            learning_rate=self.learning_rate,
            feature_share=0.15,
            seed=context.seed,
        )
        inputs.save(folder)
        save_parts(folder / _TREES, [trees])
        return {"examples": len(items)}

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        inputs, (trees,) = LexicalInputs.load(folder), load_parts(folder / _TREES, Trees)
        return lambda items: inputs.predict(items, lambda _, lexical: trees.predict(lexical))

    def labels(self) -> dict[str, Label]:
        return {"model": "trees", "input": "lexical", "learning_rate": self.learning_rate}
