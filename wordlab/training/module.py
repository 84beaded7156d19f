"""The bases of the LightningModules. A task says what the targets, the loss and the measures are."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Generic

import numpy as np
import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.plugins import MixedPrecision, Precision
from pytorch_lightning.utilities import rank_zero_only
from torch import Tensor
from torch.optim import Optimizer
from torchmetrics import MeanMetric, Metric
from torchmetrics.utilities import dim_zero_cat
from torchmetrics.utilities.distributed import gather_all_tensors

from wordlab.core.atomic import new_folder
from wordlab.core.cache import cached
from wordlab.core.checks import NotNegative, Positive, check_settings
from wordlab.core.code import CodeWithoutFile, is_outside
from wordlab.errors import WordLabError
from wordlab.models.examples import Examples
from wordlab.models.saving import ModelSource, SavedModel, as_arguments, save_model
from wordlab.models.text_model import Record, Scorer, TextModel
from wordlab.training.dataset import Batch, TokenDataset
from wordlab.training.optimization import build_optimizer, build_scheduler, linear_schedule, scales_loss
from wordlab.training.sampler import Shard
from wordlab.training.settings import Warmup


class SplitMetric(Metric):
    """Gathers a split's outputs from all ranks, in order, so that each measure is taken over the whole."""

    full_state_update = False

    def __init__(self, measure: Callable[[Tensor, Tensor], dict[str, Any]], **options: Any) -> None:
        super().__init__(**options)
        self.measure = measure
        for name in ("indices", "outputs", "targets"):
            self.add_state(name, [], dist_reduce_fx="cat")

    def update(self, outputs: Tensor, batch: Batch) -> None:
        count = len(batch.rows) if batch.weight else 0
        for state, values in zip(
            self.metric_state.values(), (batch.indices, outputs, batch.targets), strict=True
        ):
            state.append(values[:count])  # type: ignore[union-attr]

    def compute(self) -> dict[str, Any]:
        indices, outputs, targets = map(dim_zero_cat, self.metric_state.values())
        order = indices.argsort(stable=True)
        self.in_order = outputs[order]
        return self.measure(self.in_order, targets[order])


class ScoringModule(LightningModule, ABC, Generic[Record]):
    """A model that can be validated, tested and asked for predictions."""

    model: Scorer[Record]

    def __init__(self) -> None:
        super().__init__()
        self.outputs: dict[str, Tensor] = {}  # of each split's latest validation or test, in its order
        self._metrics: dict[str, SplitMetric] = {}

    @abstractmethod
    def targets(self, records: Sequence[Record]) -> Tensor: ...

    @abstractmethod
    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """The mean over the examples."""

    @abstractmethod
    def measures(self, outputs: Tensor, targets: Tensor) -> Mapping[str, float | Tensor]:
        """What is logged for a whole split, beside its loss."""

    @abstractmethod
    def predictions(self, outputs: Tensor) -> Tensor: ...

    def forward(self, inputs: Any) -> Tensor:
        return self.model(inputs)

    def batch_loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs, targets).mean()

    def dataset(self, records: Sequence[Record], cache_key: Any = None) -> TokenDataset:
        """With a `cache_key`, which must determine the records, they are gone through only once."""
        if cache_key is not None and isinstance(self.model, TextModel):
            with suppress(CodeWithoutFile):  # a cache cannot follow a notebook's classes
                key = [cache_key, type(self).targets]
                folder = cached("targets", key, lambda new: np.save(new / "all.npy", self.targets(records)))
                targets = torch.from_numpy(np.load(folder / "all.npy"))
                return TokenDataset(self.model, Examples.cached(self.model, records, cache_key), targets)
        return TokenDataset(self.model, Examples.encode(self.model, records), self.targets(records))

    def on_before_batch_transfer(self, batch: Any, dataloader_idx: int) -> Batch:
        """Any DataLoader of records will do, with `collate_fn=list`."""
        if isinstance(batch, Batch):
            return batch
        split = ("test" if self.trainer.testing else "val") + (f"_{dataloader_idx}" if dataloader_idx else "")
        collated = self.dataset(batch)[Shard(np.arange(len(batch)))]
        return collated._replace(split=split, indices=torch.zeros_like(collated.indices))  # places unknown

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        if batch.split not in self._metrics:
            is_shared = self.trainer.world_size > 1
            self._metrics[batch.split] = SplitMetric(self._measure, sync_on_compute=is_shared).to(self.device)
        self._metrics[batch.split].update(self(batch.inputs)[batch.rows].float(), batch)

    def test_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        ScoringModule.validation_step(self, batch, batch_idx)

    def predict_step(self, batch: Batch, batch_idx: int = 0, dataloader_idx: int = 0) -> Tensor:
        predictions = self.predictions(self(batch.inputs)[batch.rows].float())[
            : len(batch.rows) if batch.weight else 0
        ]
        is_shard = batch.split.startswith("test") and self.trainer.world_size > 1
        return torch.cat(gather_all_tensors(predictions)) if is_shard else predictions

    def on_validation_epoch_end(self) -> None:
        metrics, self._metrics = self._metrics, {}
        for split, metric in metrics.items():
            measured = {f"{split}/{name}": value for name, value in metric.compute().items()}
            self.log_dict(measured, prog_bar=True, sync_dist=True)
            self.outputs[split] = metric.in_order.cpu()

    def on_test_epoch_end(self) -> None:
        ScoringModule.on_validation_epoch_end(self)

    def setup(self, stage: str) -> None:
        # Lightning remarks on which of two places it takes the hook from, though only one has it.
        warnings.filterwarnings(
            "ignore", "You have overridden `on_before_batch_transfer` in `LightningModule` but"
        )

    def teardown(self, stage: str) -> None:
        self._metrics = {}

    def _measure(self, outputs: Tensor, targets: Tensor) -> dict[str, Any]:
        return {**self.measures(outputs, targets), "loss": self.batch_loss(outputs, targets)}


class TaskModule(ScoringModule[Record]):
    """A model that can also be trained."""

    monitors: ClassVar[tuple[str, ...]]  # the measures that can choose a stage's model
    model: TextModel[Record]
    on_plateau = False  # whether it has yet to take off, so that standing still is no reason to stop

    def __init__(
        self,
        source: ModelSource,
        learning_rate: Positive,
        weight_decay: NotNegative,
        warmup: Warmup,
        optimizer: Callable[..., Optimizer] | None,
        scheduler: Callable[..., Any] | None,
    ) -> None:
        super().__init__()
        check_settings(TaskModule, locals())
        source.check()
        # Only plain values, or torch would refuse to load the checkpoint.
        self.save_hyperparameters(
            ignore=["source", "backbone", "head", "init_from", "optimizer", "scheduler"]
        )
        self.hparams.update(as_arguments(source))
        self._hparams_initial = dict(self.hparams)  # which is what loggers get
        self.learning_rate, self.weight_decay, self.warmup = learning_rate, weight_decay, warmup
        self.optimizer_factory = optimizer or torch.optim.AdamW
        self.scheduler_factory = scheduler or linear_schedule
        # transformers loads models in evaluation mode, and Lightning would leave their dropout off.
        self.model = source.load().train()
        self.starts_trained = self.model.works_untrained or isinstance(source, SavedModel)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self.batch_loss(self(batch.inputs), batch.targets) * batch.weight
        self.recent_loss.update(loss.detach())
        # A logger's point is the mean since its last, over all ranks. Only then do they wait for each other.
        shown = loss
        if ends_step(self.trainer, batch_idx) and is_logged(self.trainer, self.global_step + 1):
            shown = self.recent_loss.compute()
            self.recent_loss.reset()
        self.log("train/loss", shown, prog_bar=self.device.type == "cpu")  # a bar would wait for a GPU
        return loss

    def configure_optimizers(self) -> Any:
        optimizer = build_optimizer(
            self.optimizer_factory, self.parameters(), self.learning_rate, self.weight_decay, self.trainer
        )
        scheduler = build_scheduler(self.scheduler_factory, optimizer, self.warmup, self.trainer)
        return {"optimizer": optimizer, "lr_scheduler": scheduler}

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        is_fused_adam = isinstance(optimizer, torch.optim.Adam) and optimizer.param_groups[0]["fused"]
        # Sharded strategies bring their own precision plugins, and no rank has all of their gradients.
        is_plain = type(self.trainer.precision_plugin) in (Precision, MixedPrecision)
        by_norm = gradient_clip_algorithm in (None, "norm")
        if not (gradient_clip_val and by_norm and is_fused_adam and is_plain) or scales_loss(self.trainer):
            self.clip_gradients(optimizer, gradient_clip_val, gradient_clip_algorithm)
            return
        gradients = [weight.grad for group in optimizer.param_groups for weight in group["params"]]
        norm = torch.nn.utils.get_total_norm([gradient for gradient in gradients if gradient is not None])
        # The fused step divides the gradients by this as it reads them, which saves clipping a pass.
        optimizer.grad_scale = (norm.float() / gradient_clip_val).clamp(min=1)  # type: ignore[attr-defined]

    def setup(self, stage: str) -> None:
        super().setup(stage)
        if stage == "fit":
            self.model.trained_on |= getattr(self.trainer.datamodule, "training_hashes", set)()  # type: ignore[attr-defined]
            # Looking for a NaN would wait for the device at every step.
            self.recent_loss = MeanMetric(nan_strategy="disable", sync_on_compute=self.trainer.world_size > 1)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["wordlab"] = {
            "description": self.model.description,
            "trained_on": [*self.model.trained_on],
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if saved := checkpoint.get("wordlab"):
            self.model.description = saved["description"]
            self.model.trained_on.update(saved["trained_on"])

    @classmethod
    def require_savable(cls) -> None:
        if is_outside(cls.forward):
            raise WordLabError(
                f"{cls.__name__} has a forward of its own, which a saved model would lose: only the module's "
                "`model` is saved and scored. Change the network in a head, and the loss in the module."
            )

    @rank_zero_only
    def save_model(self, folder: str | Path) -> None:
        """Into a new folder, as the tools' `--model` takes it."""
        self.require_savable()
        save_model(self.model, new_folder(folder))


def ends_step(trainer: Any, batch_idx: int) -> bool:
    """Whether the optimiser steps after this batch."""
    return (batch_idx + 1) % trainer.accumulate_grad_batches == 0 or trainer.is_last_batch


def is_logged(trainer: Any, step: int) -> bool:
    return bool(trainer.log_every_n_steps) and step % trainer.log_every_n_steps == 0
