"""BERTOEIC's recipe as a run: the augmented stage, then the real one. Either may be left out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from toeic.augment.origins import Generated, ReadyMade
from toeic.datamodule import AugmentedDataModule, ToeicDataModule
from toeic.evaluation.results import GRADING, solve_splits
from toeic.evaluation.solution import Solution
from toeic.heads import Head
from toeic.module import ToeicModule
from toeic.question import Question
from wordlab.core.checks import Checked, Share
from wordlab.core.identity import Identity
from wordlab.errors import WordLabError
from wordlab.models.saving import ModelSource, SavedModel
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Job, Label, Result
from wordlab.runs.results import conclude
from wordlab.runs.stage import fit_stage
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.settings import Parts, Stage

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AugmentedStage:
    source: Generated | ReadyMade
    stage: Stage


@dataclass(frozen=True)
class ToeicJob(Job, Checked):
    start: ModelSource
    data: ToeicDataModule
    augmented: AugmentedStage | None
    finetune: Stage | None
    seed: int
    wrong_keys: Share = 0.0
    parts: Parts = field(default_factory=Parts)

    task = "toeic"

    def run(self, context: RunContext) -> Result:
        """The paper's section 4.4."""
        start, name, module = self.start, "start", None
        earlier: dict[str, Any] = {}
        details: dict[str, Any] = {}

        if self.augmented and not self.finetune:
            # Make questions from plain text, and fit on them: "Only Aug".
            name, generated = "augmented", self._generated
            details["augmentation"] = dict(generated.splits.details)
            log.info("Training on %d augmented questions. %s", len(generated.splits.train), generated.summary)
            module = context.build_module(ToeicModule, start, self.augmented.stage)
            details[name] = fit_stage(name, self.augmented.stage, module, generated, context)
        elif self.augmented:
            # That is a run of its own, shared by every second stage that starts from it.
            (first,) = context.needs
            context.adopt_stage(first, "augmented", "augmented")
            context.adopt(first.predictions, context.folder.predictions)
            start = SavedModel(first.models / "augmented")
            earlier, details = first.metrics()["stages"], first.metrics()["details"]

        if self.finetune:
            # Fit on the real questions: "With FT".
            name, real = "finetune", self.finetuning_data(context)
            details["data"] = counts = self.data.splits.details
            log.info(
                "Training on %(train)d questions. Dropped as held-out repeats: %(repeats_dropped)d.", counts
            )
            module = context.build_module(ToeicModule, start, self.finetune, wrong_keys=self.wrong_keys)
            details[name] = fit_stage(name, self.finetune, module, real, context)

        # Calibrate on the validation questions, test, and save.
        head = module.model if module else cast(Head, context.load_model(start))
        solved = self.solve_and_save(name, head, module.outputs if module else {}, details, context)
        if isinstance(self.start, SavedModel):
            details["leaked"] = len(self.data.seen(self.start.trained_on))
        return conclude(context, GRADING, {name: solved}, details, earlier)

    def finetuning_data(self, context: RunContext) -> TaskDataModule[Question]:
        return self.data

    def solve_and_save(
        self, stage: str, head: Head, scored: dict[str, Any], details: dict[str, Any], context: RunContext
    ) -> dict[str, list[Solution]]:
        solved = solve_splits(head, context.evaluated(self.data.splits), scored, context.runtime.bf16)
        context.save_model(stage, head)
        return solved

    def needs(self) -> Sequence["ToeicJob"]:
        return self._first_stage

    def settings(self) -> dict[str, Any]:
        data = self.data.identity() if self.finetune else self.data.evaluation_identity()
        return {
            "start": self.start,
            "data": Identity(data, type(self.data)),
            "augmented": self.augmented,
            "finetune": self.finetune,
            **({"wrong_keys": self.wrong_keys} if self.finetune and self.wrong_keys else {}),
            **(self.parts.settings if self.augmented or self.finetune else {}),
        }

    def labels(self) -> dict[str, Label]:
        model, first, second = self.start.description, self.augmented, self.finetune
        return {
            "backbone": model["backbone"],
            "head": model["class"].rpartition(":")[2].removesuffix("Head").lower(),
            "start": "saved" if isinstance(self.start, SavedModel) else "pretrained",
            "data": self.data.label,
            "augment": first.source.name if first else "none",
            "size": (first.source.size or 0) if first else 0,
            "augmented_lr": first.stage.learning_rate if first else 0,
            "augmented_epochs": first.stage.epochs if first else 0,
            "finetune_lr": second.learning_rate if second else 0,
            "finetune_epochs": second.epochs if second else 0,
        }

    def name(self) -> str:
        labels = self.labels()
        stages = [f"{labels['augment']}{labels['size'] or ''}"] if self.augmented else []
        stages += ["ft"] if self.finetune else []
        return " ".join([str(labels["backbone"]), str(labels["head"]), *(stages or ["eval"])])

    def check(self) -> Cost:
        self.start.check()
        if isinstance(self.start, SavedModel):
            self.data.require_unseen(self.start.trained_on)
        splits, parameters = self.data.splits, self.start.backbone.count_parameters()
        stage = self.finetune or (self.augmented and self.augmented.stage)
        if not stage:
            return Cost(kept_bytes=4 * parameters)
        stage.require_monitor(ToeicModule.monitors)
        count = len(splits.train) if self.finetune else self._generated.count()
        if count == 0:
            raise WordLabError("No question is left to train on.")
        return Cost.of_training(stage.steps(count), parameters)

    @cached_property
    def _first_stage(self) -> list["ToeicJob"]:
        if not (self.augmented and self.finetune):
            return []
        return [ToeicJob(self.start, self.data, self.augmented, None, self.seed, parts=self.parts)]

    @cached_property
    def _generated(self) -> AugmentedDataModule:
        assert self.augmented is not None
        return AugmentedDataModule(self.data, **vars(self.augmented.source), seed=self.seed)
