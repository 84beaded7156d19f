"""Gradient-boosted trees on lexical features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.ensemble import GradientBoostingRegressor

from lcp.datamodule import RatedWords
from lcp.lexical.fitting import export_trees
from lcp.lexical.inputs import LexicalInputs
from lcp.lexical.regressor import Trees
from lcp.members.base import Predict
from lcp.members.lexical import LexicalMember
from lcp.regression.arrays import load_parts, save_parts
from wordlab.runs.context import RunContext
from wordlab.runs.job import Label
from wordlab.training.settings import Runtime

_TREES = "trees.npz"


@dataclass(frozen=True)
class TreesMember(LexicalMember):
    trees: int = 300
    depth: int = 5
    learning_rate: float = 0.03

    def __post_init__(self) -> None:
        self.require_positive("trees", "depth", kind=int)
        self.require_positive("learning_rate")

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        items = data.splits.train
        inputs, lexical = LexicalInputs.fit(items, self.norms)
        boosted = GradientBoostingRegressor(
            n_estimators=self.trees,
            learning_rate=self.learning_rate,
            max_depth=self.depth,
            max_features=0.15,
            subsample=0.6 if len(items) > 1 else 1,
            min_samples_leaf=20,
            random_state=context.seed,
        ).fit(lexical, [item.complexity for item in items])
        inputs.save(folder)
        save_parts(folder / _TREES, [export_trees(boosted)])
        return {"examples": len(items)}

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        inputs, (trees,) = LexicalInputs.load(folder), load_parts(folder / _TREES, Trees)
        return lambda items: inputs.predict(items, lambda _, lexical: trees.predict(lexical))

    def labels(self) -> dict[str, Label]:
        return {"model": "trees", "input": "lexical", "learning_rate": self.learning_rate}
