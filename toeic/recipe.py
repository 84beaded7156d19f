"""A TOEIC run: the augmented stage, then the real one. Either may be left out."""

from __future__ import annotations

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from toeic.augmentation import Augmented, Generated, ReadyMade
from toeic.datamodule import ToeicDataModule
from toeic.evaluation.flags import flags
from toeic.evaluation.results import record, solve_splits, summarise
from toeic.evaluation.solution import Solution
from toeic.heads import Head
from toeic.module import ToeicModule
from toeic.question import Question
from toeic.reading.repeats import repeat_hashes
from wordlab.core.identity import Identity
from wordlab.errors import WordLabError
from wordlab.models.saving import ModelSource, SavedModel
from wordlab.runs.context import RunContext
from wordlab.runs.folder import RunFolder
from wordlab.runs.job import Cost, Job, Label, Result
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.fit import fit_stage
from wordlab.training.plan import BatchPlan
from wordlab.training.settings import Stage

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AugmentedStage:
    source: Generated | ReadyMade
    stage: Stage


@dataclass(frozen=True)
class ToeicJob(Job):
    """With both stages, the first is a run of its own, shared by every second stage that starts from it."""

    start: ModelSource
    data: ToeicDataModule
    augmented: AugmentedStage | None
    finetune: Stage | None
    seed: int
    wrong_keys: float = 0.0

    task = "toeic"

    def __post_init__(self) -> None:
        if not isinstance(self.wrong_keys, int | float) or not 0 <= self.wrong_keys < 1:
            raise WordLabError(f"wrong_keys is a share, from 0 to under 1, not {self.wrong_keys}.")

    def settings(self) -> dict[str, Any]:
        augmented = self.augmented and replace(self.augmented, source=cast(Any, self._source))
        settings = {
            "start": self.start,
            "data": self._data,
            "augmented": augmented,
            "finetune": self.finetune,
        }
        return settings | ({"wrong_keys": self.wrong_keys} if self.finetune and self.wrong_keys else {})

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

    def needs(self) -> Sequence[ToeicJob]:
        return self._first_stage

    def check(self) -> Cost:
        self.start.check()
        if isinstance(self.start, SavedModel):
            self.data.require_unseen(self.start.trained_on)
        splits, parameters = self.data.splits, self.start.backbone.count_parameters()
        stage = self.finetune or (self.augmented and self.augmented.stage)
        if not stage:
            return Cost(kept_bytes=4 * parameters)
        stage.require_monitor(ToeicModule.monitors)
        count = len(splits.train) if self.finetune else self._count_augmented()
        if count == 0:
            raise WordLabError("No question is left to train on.")
        return Cost.of_training(BatchPlan(count, stage, self.seed).steps, parameters)

    def run(self, context: RunContext) -> Result:
        start = self.start
        stages: dict[str, Any] = {}
        details: dict[str, Any] = {}
        for first in context.needs:
            start = SavedModel(first.models / "augmented")
            stages, details = self._adopt(first, context)
        head = cast(Head, context.load_model(start))
        start_competes = head.works_untrained or isinstance(start, SavedModel)

        name = "start"
        if self.finetune:
            name, details["data"] = "finetune", self.data.splits.details
            data, module = self.finetuning_data(context), ToeicModule(head, self.wrong_keys)
            log.info(
                "Training on %(train)d questions, without %(repeats_dropped)d held-out repeats.",
                details["data"],
            )
            details[name] = fit_stage(
                name, self.finetune, module, data, context, start_competes=start_competes
            )
            head.trained_on.update(*map(repeat_hashes, self.data.splits.train))
        elif self.augmented:
            name, (questions, details["augmentation"], summary) = "augmented", self._augmented_questions
            log.info("Training on %d augmented questions. %s", len(questions), summary)
            key = [type(self), self._source, self._data, self.start.factory, self.seed]
            details[name] = fit_stage(
                name,
                self.augmented.stage,
                ToeicModule(head),
                self.data,
                context,
                questions,
                key,
                start_competes,
            )
            if isinstance(self.augmented.source, ReadyMade):
                head.trained_on.update(*map(repeat_hashes, questions))
        stages[name] = record(name, self.solve_and_save(name, head, details, context), context)
        return _result(stages, details)

    def finetuning_data(self, context: RunContext) -> TaskDataModule[Question]:
        return self.data

    def solve_and_save(
        self, stage: str, head: Head, details: dict[str, Any], context: RunContext
    ) -> dict[str, list[Solution]]:
        solved = solve_splits(head, self.data, context.runtime.bf16)
        context.save_model(stage, head)
        return solved

    # These two also name the cached tokens, so they are taken once, before the questions are made.
    @functools.cached_property
    def _data(self) -> Identity:
        return Identity(
            self.data.identity() if self.finetune else self.data.evaluation_identity(), type(self.data)
        )

    @functools.cached_property
    def _source(self) -> Identity:
        return Identity(self.augmented and self.augmented.source)

    @functools.cached_property
    def _first_stage(self) -> list[ToeicJob]:
        if not (self.augmented and self.finetune):
            return []
        return [ToeicJob(self.start, self.data, self.augmented, None, self.seed)]

    @functools.cached_property
    def _augmented_questions(self) -> Augmented:
        assert self.augmented is not None
        return self.augmented.source.questions(self.data, self.seed)

    def _count_augmented(self) -> int:
        assert self.augmented is not None
        return self.augmented.source.promised(self.data, self.seed) or len(
            self._augmented_questions.questions
        )

    def _adopt(self, first: RunFolder, context: RunContext) -> tuple[dict[str, Any], dict[str, Any]]:
        context.adopt(first.models / "augmented", context.folder.models / "augmented")
        context.adopt(first.tensorboard / "augmented", context.folder.tensorboard / "augmented")
        context.adopt(first.predictions, context.folder.predictions)
        metrics = first.metrics()
        return metrics["stages"], metrics["details"]


def _result(stages: dict[str, Any], details: dict[str, Any]) -> Result:
    last = list(stages.values())[-1]
    headline = {f"{split}_accuracy": metrics["accuracy"] for split, metrics in last.items()}
    return Result(
        last["validation"]["accuracy"], stages, headline, summarise(stages), flags(stages, details), details
    )
