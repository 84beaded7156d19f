"""JUST-BLUE's members: a backbone fine-tuned on the target alone, or on the sentence alone."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from torch import nn

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.members.base import Member, Predict
from lcp.module import ComplexityModule
from lcp.regressor import TextRegressor
from wordlab.core import ranks
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.saving import FreshModel, SavedModel, save_model
from wordlab.models.scoring import score
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.fit import fit_stage
from wordlab.training.plan import BatchPlan
from wordlab.training.settings import Runtime, Stage


@dataclass(frozen=True)
class Recipe(Stage):
    max_length: int = 128  # tokens: a longer text loses its end
    dropout: float = 0.1  # before the output layer
    held_out: float = 0.0  # a share of the training rows that is not trained on
    freeze_embeddings: bool = False
    start_at_mean: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_monitor(ComplexityModule.monitors)
        rules = {
            "epochs": (self.epochs >= 1, "1 or more"),
            "max_length": (self.max_length >= 3, "3 or more"),
            "dropout": (0 <= self.dropout < 1, "from 0 to below 1"),
            "held_out": (0 <= self.held_out < 1, "from 0 to below 1"),
        }
        for name, (holds, wording) in rules.items():
            if not holds:
                raise WordLabError(f"{name} must be {wording}, not {getattr(self, name)}.")


class FineTuned(Member):
    """What the members that fine-tune a backbone share. Their networks end in a linear layer, `output`."""

    backbone: Backbone
    train: Recipe

    distributed = True

    def check(self, data: RatedWords) -> Cost:
        if not data.validates and (self.train.keep == "best" or self.train.patience):
            raise WordLabError(
                "A stack's members train on the validation rows too, so those cannot choose a checkpoint. "
                "Set train.keep=last, and leave patience null."
            )
        plan = BatchPlan(len(self._training_items(data, seed=0)), self.train, seed=0)
        return Cost.of_training(plan.steps, self.backbone.count_parameters())

    def labels(self) -> dict[str, Label]:
        shown = ("learning_rate", "epochs", "batch_size", "max_length")
        return {"model": self.backbone.label} | {name: getattr(self.train, name) for name in shown}

    def _fine_tune(self, model: Any, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        recipe, items = self.train, self._training_items(data, context.seed)
        if recipe.freeze_embeddings:
            model.encoder.transformer.get_input_embeddings().requires_grad_(False)
        if recipe.start_at_mean:  # so that no steps go into unlearning a random output
            nn.init.zeros_(model.output.weight)
            nn.init.constant_(model.output.bias, fmean(item.complexity or 0.0 for item in items))
        # A copy, since the members share their data, and training ties it to the model.
        training = fit_stage(folder.name, recipe, ComplexityModule(model), copy.copy(data), context, items)
        ranks.on_first(lambda: save_model(model, folder))
        return training

    def _training_items(self, data: RatedWords, seed: int) -> Sequence[Item]:
        items = data.splits.train
        unused = set(random.Random(seed).sample(range(len(items)), int(self.train.held_out * len(items))))
        return [item for index, item in enumerate(items) if index not in unused]


@dataclass(frozen=True)
class TransformerMember(FineTuned):
    input: str  # token or sentence
    backbone: Backbone
    train: Recipe

    def __post_init__(self) -> None:
        if self.input not in ("token", "sentence"):
            raise WordLabError(f"input must be token or sentence, not {self.input}.")

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        network = partial(
            TextRegressor, input=self.input, max_length=self.train.max_length, dropout=self.train.dropout
        )
        return self._fine_tune(context.load_model(FreshModel(network, self.backbone)), data, context, folder)

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        model = SavedModel(folder).load().to(runtime.device)
        return lambda items: score(model, items, runtime.bf16)[:, 0].numpy()

    def labels(self) -> dict[str, Label]:
        return super().labels() | {"input": self.input}
