"""An optimiser and its schedule, from factories such as `partial(torch.optim.SGD, momentum=0.9)`."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import torch
from pytorch_lightning import Trainer
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, ReduceLROnPlateau

_EPOCHS_IF_UNSAID = 1000  # Lightning's


def linear_schedule(optimizer: Optimizer, num_warmup_steps: int, num_training_steps: float) -> LRScheduler:
    """Up, then down towards zero. transformers' would waste the first step, at a rate of 0."""
    return LambdaLR(optimizer, partial(linear_factor, num_warmup_steps, num_training_steps))


def linear_factor(warmup_steps: int, steps: float, step: int) -> float:
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    return 1.0 if math.isinf(steps) else max(0, steps - step) / max(1, steps - warmup_steps)


def call_with(
    factory: Callable[..., Any], *arguments: Any, required: Mapping[str, Any] | None = None, **offered: Any
) -> Any:
    """Call `factory` with those of the `offered` keywords that it names and has not been given yet."""
    taken = inspect.signature(factory).parameters.keys() - getattr(factory, "keywords", {}).keys()
    return factory(*arguments, **(required or {}), **{name: offered[name] for name in taken & offered.keys()})


def build_optimizer(
    factory: Callable[..., Optimizer],
    weights: Iterable[torch.Tensor],
    learning_rate: float,
    weight_decay: float,
    trainer: Trainer,
) -> Optimizer:
    trained = [weight for weight in weights if weight.requires_grad]
    groups = [
        {"name": "weights", "params": [weight for weight in trained if weight.ndim > 1]},
        {"name": "biases", "params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    # Lightning cannot clip for a fused optimiser under float16's loss scaling.
    is_adam = getattr(factory, "func", factory) in (torch.optim.Adam, torch.optim.AdamW)
    speed = {"fused": True} if is_adam and not scales_loss(trainer) else {}
    # A factory may take the rate among its **kwargs.
    rate = {} if "lr" in getattr(factory, "keywords", {}) else {"lr": learning_rate}
    return call_with(factory, groups, required=rate, weight_decay=weight_decay, **speed)


def build_scheduler(
    factory: Callable[..., LRScheduler], optimizer: Optimizer, warmup: float, trainer: Trainer
) -> dict[str, Any]:
    steps = trainer.estimated_stepping_batches
    is_open_ended = trainer.max_steps == -1 and trainer.max_epochs in (-1, _EPOCHS_IF_UNSAID)
    if is_open_ended:  # something else will stop it, and a share of its steps would be years of warm-up
        trainer.fit_loop.setup_data()
        warmed = trainer.num_training_batches / trainer.accumulate_grad_batches
    warmup_steps = math.ceil(warmup * (warmed if is_open_ended else steps))
    # What transformers' and torch's schedulers call the length of training.
    lengths: dict[str, Any] = dict.fromkeys(
        ["num_training_steps", "total_steps", "total_iters", "T_max"], steps
    )
    scheduler = call_with(factory, optimizer, num_warmup_steps=warmup_steps, **lengths)
    if isinstance(scheduler, ReduceLROnPlateau):
        return {"scheduler": scheduler, "interval": "epoch", "monitor": "val/loss"}
    return {"scheduler": scheduler, "interval": "step"}


def scales_loss(trainer: Trainer) -> bool:
    return getattr(trainer.precision_plugin, "scaler", None) is not None
