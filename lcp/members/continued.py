"""A transformer member that goes on from a saved one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lcp.datamodule import RatedWords
from lcp.lexical.inputs import LexicalInputs
from lcp.members.base import Predict
from lcp.members.context import ContextMember, ContextRegressor
from lcp.members.transformer import FineTuned, Recipe, TransformerMember
from lcp.module import ComplexityModule
from wordlab.core import ranks
from wordlab.models.backbone import Backbone
from wordlab.models.saving import SavedModel
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.settings import Runtime


@dataclass(frozen=True)
class ContinuedMember(FineTuned):
    start: SavedModel
    train: Recipe

    @property
    def backbone(self) -> Backbone:  # type: ignore[override]
        return self.start.backbone

    def check(self, data: RatedWords) -> Cost:
        data.require_unseen(self.start.trained_on)
        return super().check(data)

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        module: Any = context.build_module(ComplexityModule, self.start, self.train)
        if not _reads_features(self.start):
            return self._fine_tune(module, data, context, folder)
        # The network has learnt the features on their old scales, so those stay.
        inputs = module.model.describe = LexicalInputs.load(self.start.folder)
        training = self._fine_tune(module, data, context, folder)
        ranks.on_first(lambda: inputs.save(folder))
        return training

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        return (ContextMember if _reads_features(SavedModel(folder)) else TransformerMember).load(
            folder, runtime
        )

    def labels(self) -> dict[str, Label]:
        saved = self.start.description
        return super().labels() | {
            "model": f"{saved['backbone']}-continued",
            "input": saved["settings"].get("input", "window"),
        }


def _reads_features(model: SavedModel) -> bool:
    kind: Any = model.factory.func
    return issubclass(kind, ContextRegressor)
