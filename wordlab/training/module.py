"""The base of both tasks' LightningModules."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from wordlab.core.cache import cached
from wordlab.models.examples import Examples
from wordlab.models.text_model import Record, TextModel
from wordlab.training.feed import Feed, Labelled, TrainingBatch


class TaskModule(LightningModule, ABC, Generic[Record]):
    """A subclass says what the targets, the loss and the validation metrics are."""

    feed: Feed

    def __init__(self, model: TextModel[Record]) -> None:
        super().__init__()
        self.model = model
        self.validation_metrics: dict[str, float | None] = {}
        self.on_plateau = False
        self._validation_outputs: list[Tensor] = []

    @abstractmethod
    def targets(self, records: Sequence[Record]) -> Tensor: ...

    @abstractmethod
    def losses(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """One loss for each example."""

    @abstractmethod
    def metrics(self, outputs: Tensor, targets: Tensor) -> dict[str, float | None]: ...

    def is_plateau(self, outputs: Tensor, metrics: dict[str, float | None]) -> bool:
        """Whether the model has yet to take off, so that standing still is no reason to stop."""
        return False

    def labelled(self, records: Sequence[Record], cache_key: Any = None) -> Labelled:
        """With a `cache_key`, which must determine the records, they are gone through only once."""
        if cache_key is None:
            return Labelled(Examples.encode(self.model, records), self.targets(records))
        folder = cached(
            "targets",
            [cache_key, type(self)],
            lambda new: np.save(new / "targets.npy", self.targets(records)),
        )
        targets = torch.from_numpy(np.load(folder / "targets.npy"))
        return Labelled(Examples.cached(self.model, records, cache_key), targets)

    def forward(self, inputs: Any) -> Tensor:
        return self.model(inputs)

    def training_step(self, batch: TrainingBatch) -> Tensor:
        # Dropout then depends on the step alone, and a resumed stage draws what an unbroken one does.
        generators = (
            torch.cuda.default_generators if self.device.type == "cuda" else [torch.default_generator]
        )
        generators[self.device.index or 0].manual_seed(batch.seed)
        return self.losses(self(batch.inputs), batch.targets).sum() * batch.weight

    def validation_step(self, inputs: Any) -> None:
        if self.feed.scoring.own_batches:
            self._validation_outputs.append(self(inputs))

    def on_validation_epoch_end(self) -> None:
        self.measure(self.feed.scoring.assemble(self._validation_outputs))
        self._validation_outputs = []

    def measure(self, outputs: Tensor) -> None:
        """Take in the outputs for all the validation examples."""
        targets = self.feed.validation.targets
        self.validation_metrics = self.metrics(outputs, targets) | {
            "loss": self.losses(outputs, targets).mean().item()
        }
        self.on_plateau = self.is_plateau(outputs, self.validation_metrics)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trained = [weight for weight in self.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in trained if weight.ndim > 1]},
            {"params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        return torch.optim.AdamW(groups, weight_decay=self.feed.plan.stage.weight_decay, fused=True)

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        plan, progress = self.feed.plan, self.feed.progress
        for group in optimizer.param_groups:
            group["lr"] = plan.learning_rate(progress.step)
        if plan.stage.max_grad_norm:
            gradients = [weight.grad for group in optimizer.param_groups for weight in group["params"]]
            norm = torch.nn.utils.get_total_norm([gradient for gradient in gradients if gradient is not None])
            # The fused step divides the gradients by this as it reads them, which saves clipping a pass.
            optimizer.grad_scale = (norm / plan.stage.max_grad_norm).clamp(min=1)  # type: ignore[attr-defined]
        progress.step += 1
