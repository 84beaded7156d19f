"""One of JUST-BLUE's members as a LightningModule: regression on complexity, with a squared error."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.utilities import rank_zero_only
from torch import Tensor
from torch.nn.functional import mse_loss

from lcp.blend import save_regressors
from lcp.item import Item
from lcp.metrics import regression_metrics
from lcp.regressor import TextRegressor
from wordlab.models.backbone import Backbone
from wordlab.models.saving import ModelSource, model_source
from wordlab.training.module import ScoringModule, TaskModule


class ComplexityScoring(ScoringModule[Item]):
    """Logs `pearson`, `spearman`, `mae`, `mse` and `r2`."""

    def forward(self, inputs: Any) -> Tensor:
        return self.model(inputs)[:, 0]

    def loss(self, predictions: Tensor, labels: Tensor) -> Tensor:
        # Not clamped: an output outside [0, 1] would get no gradient to bring it back.
        return mse_loss(predictions, labels)

    def measures(self, predictions: Tensor, labels: Tensor) -> dict[str, float]:
        # Constant predictions have no correlation. It is logged as 0, since a NaN would stop EarlyStopping.
        measured = regression_metrics(self.predictions(predictions).cpu(), labels.cpu())
        return {name: value or 0.0 for name, value in measured.items()}

    def predictions(self, outputs: Tensor) -> Tensor:
        return outputs.clamp(0, 1)

    def targets(self, records: Sequence[Item]) -> Tensor:
        labels = [math.nan if item.complexity is None else item.complexity for item in records]
        return torch.tensor(labels, dtype=torch.float32)


class ComplexityModule(ComplexityScoring, TaskModule[Item]):
    monitors = ("pearson", "spearman", "r2", "loss")  # the loss stands for MSE

    def __init__(
        self,
        backbone: str | Path | Backbone = "FacebookAI/roberta-base",
        input: str | None = None,
        learning_rate: float = 4e-5,
        weight_decay: float = 0.0,
        warmup: float = 0.06,
        optimizer: Callable[..., Any] | None = None,
        scheduler: Callable[..., Any] | None = None,
        head: str | Callable[..., Any] = TextRegressor,
        init_from: ModelSource | None = None,
        **head_settings: Any,
    ) -> None:
        """`input` is token (the default) or sentence. The head also takes max_length and dropout."""
        settings = head_settings | ({"input": input} if input else {})
        source = model_source(backbone, head, settings, init_from)
        super().__init__(source, learning_rate, weight_decay, warmup, optimizer, scheduler)

    @rank_zero_only
    def save_model(self, folder: str | Path) -> None:
        self.require_savable()
        save_regressors(folder, {"member": {"member": 1.0}}, {"member": self.model})


class TwiceDroppedModule(ComplexityModule):
    """Dropout before the dense layer too, as in transformers' RoBERTa classifier."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        head: Any = self.model
        head.dense.register_forward_pre_hook(lambda _, inputs: head.dropout(*inputs))
