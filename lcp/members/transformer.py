"""JUST-BLUE's members: a backbone fine-tuned on the target alone, or on the sentence alone."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from torch import nn

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.members.base import Member, Predict
from lcp.module import ComplexityModule
from lcp.regressor import Input, TextRegressor
from wordlab.core import ranks
from wordlab.core.checks import Checked, Flag, MaxLength, Share, whole
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.saving import FreshModel, SavedModel, save_model
from wordlab.models.scoring import score
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.runs.stage import fit_stage
from wordlab.training.datamodule import Subset
from wordlab.training.settings import Runtime, Stage


@dataclass(frozen=True)
class Recipe(Stage):
    """A member's stage, and the settings of its network."""

    max_length: MaxLength = 128  # a longer text loses its end
    dropout: Share = 0.1  # before the output layer
    held_out: Share = 0.0  # of the training rows, which is not trained on
    freeze_embeddings: Flag = False
    start_at_mean: Flag = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_monitor(ComplexityModule.monitors)
        whole(1).require("epochs", self.epochs)


class FineTuned(Member, Checked):
    """What the members that fine-tune a backbone share. Their networks end in a linear layer, `output`."""

    backbone: Backbone
    train: Recipe

    distributed = uses_trainer = True

    def check(self, data: RatedWords) -> Cost:
        if not data.validates and (self.train.keep == "best" or self.train.patience):
            raise WordLabError(
                "A stack's members train on the validation rows too, so those cannot choose a checkpoint. "
                "Set train.keep=last, and leave patience null."
            )
        steps = self.train.steps(len(self._training_items(data, seed=0)))
        return Cost.of_training(steps, self.backbone.count_parameters())

    def labels(self) -> dict[str, Label]:
        shown = ("learning_rate", "epochs", "batch_size", "max_length")
        return {"model": self.backbone.label} | {name: getattr(self.train, name) for name in shown}

    def _module(self, network: Any, context: RunContext, **settings: Any) -> ComplexityModule:
        sized = partial(network, **settings, max_length=self.train.max_length, dropout=self.train.dropout)
        return context.build_module(ComplexityModule, FreshModel(sized, self.backbone), self.train)

    def _fine_tune(self, module: Any, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        model, items = module.model, self._training_items(data, context.seed)
        if self.train.freeze_embeddings:
            model.encoder.transformer.get_input_embeddings().requires_grad_(False)
        if self.train.start_at_mean:  # so that no steps go into unlearning a random output
            nn.init.zeros_(model.output.weight)
            nn.init.constant_(model.output.bias, fmean(item.complexity or 0.0 for item in items))
        rows = Subset(data, replace(data.splits, train=items))
        training = fit_stage(folder.name, self.train, module, rows, context, validates=data.validates)
        ranks.on_first(lambda: save_model(model, folder))
        return training

    def _training_items(self, data: RatedWords, seed: int) -> Sequence[Item]:
        items = data.splits.train
        unused = set(random.Random(seed).sample(range(len(items)), int(self.train.held_out * len(items))))
        return [item for index, item in enumerate(items) if index not in unused]


@dataclass(frozen=True)
class TransformerMember(FineTuned):
    input: Input
    backbone: Backbone
    train: Recipe

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        return self._fine_tune(self._module(TextRegressor, context, input=self.input), data, context, folder)

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        model = SavedModel(folder).load().to(runtime.device)
        return lambda items: score(model, items, runtime.bf16)[:, 0].numpy()

    def labels(self) -> dict[str, Label]:
        return super().labels() | {"input": self.input}
