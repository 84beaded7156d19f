"""A stage's batches, for this rank.

Lightning sees the steps from one validation to the next as an epoch. A resumed stage starts inside such a
round, so Lightning itself has no state to restore.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning_utilities.core.apply_func import apply_to_collection
from torch import Tensor
from torch.utils.data import DataLoader

from wordlab.core import ranks
from wordlab.models.examples import Examples
from wordlab.models.packing import Packed, in_full_rows
from wordlab.models.scoring import ScoringPlan
from wordlab.models.text_model import TextModel
from wordlab.training.plan import BatchPlan
from wordlab.training.progress import Progress
from wordlab.training.settings import Runtime


@dataclass(frozen=True)
class Labelled:
    examples: Examples
    targets: Tensor


class TrainingBatch(NamedTuple):
    inputs: Any
    targets: Tensor
    weight: float  # turns the sum of its losses into its share of the global batch's mean
    seed: int


class Feed:
    def __init__(
        self, model: TextModel[Any], train: Labelled, validation: Labelled, plan: BatchPlan, runtime: Runtime
    ) -> None:
        self.model, self.train, self.validation, self.plan, self.runtime = (
            model,
            train,
            validation,
            plan,
            runtime,
        )
        self.progress = Progress()
        self.scoring = ScoringPlan(model, validation.examples, runtime.device)

    def training_round(self) -> DataLoader[Any]:
        steps = range(self.progress.step, self.plan.next_validation(self.progress.step))
        passes = self.runtime.accumulate
        own_parts = range(ranks.rank() * passes, (ranks.rank() + 1) * passes)
        return self._loader([(step, part) for step in steps for part in own_parts], self._training_batch)

    def validation_round(self) -> DataLoader[Any]:
        # Lightning refuses a rank with no batch, so such a rank gets one that the module passes over.
        return self._loader(self.scoring.own_batches or [[0]], self._validation_batch)

    def _training_batch(self, place: tuple[int, int]) -> TrainingBatch:
        step, part = place
        batch = self.plan.batch(step)
        parts = ranks.count() * self.runtime.accumulate
        share = np.array_split(batch, parts)[part]
        # Lightning and DDP divide by the number of parts. An empty part must still take its backward pass.
        indices, weight = (share, parts / len(batch)) if len(share) else (batch[:1], 0.0)
        inputs = self.model.collate([self.train.examples[index] for index in indices])
        if self.runtime.device.type == "cuda" and self.model.encoder.packs:
            inputs = apply_to_collection(inputs, Packed, in_full_rows)
        targets = self.train.targets[torch.from_numpy(indices)]
        return TrainingBatch(inputs, targets, weight, self.plan.dropout_seed(step, part))

    def _validation_batch(self, indices: Sequence[int]) -> Any:
        return self.model.collate([self.validation.examples[index] for index in indices])

    def _loader(self, keys: Any, build: Callable[[Any], Any]) -> DataLoader[Any]:
        workers = self.runtime.workers
        return DataLoader(
            keys,
            batch_size=None,
            collate_fn=build,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            pin_memory=self.runtime.device.type == "cuda",
        )
