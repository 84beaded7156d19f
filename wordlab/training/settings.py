"""A stage's settings, which decide what is learnt, and the runtime's, which do not."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordlab.errors import WordLabError

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Stage:
    """AdamW, with a linear warm-up and then a linear decay to zero at the end of the last epoch."""

    epochs: int  # 0 leaves the stage out
    learning_rate: float
    batch_size: int  # of one optimiser step, over all devices
    monitor: str  # the validation metric that chooses the model: higher is better, except for "loss"
    warmup: float = 0.06  # a share of the steps
    weight_decay: float = 0.01
    max_grad_norm: float = 1.0  # 0 for no clipping
    validate_every: int | None = None  # steps; there is also a validation at the end of each epoch
    patience: int | None = None  # stop after this many validations without improvement
    min_delta: float = 0.0  # the least gain that renews the patience; any gain makes a model the best
    keep: str = "best"  # or "last"

    def __post_init__(self) -> None:
        _require(self, "0 or more", "epochs", "weight_decay", "max_grad_norm", "min_delta", least=0)
        _require(self, "above 0", "learning_rate", "batch_size", "validate_every", "patience", least=1e-30)
        _require(self, "from 0 to 1", "warmup", least=0, most=1)
        _require_choice(self, "keep", "best", "last")

    def require_monitor(self, metrics: tuple[str, ...]) -> None:
        _require_choice(self, "monitor", *metrics)


@dataclass(frozen=True)
class Runtime:
    accelerator: str = "auto"
    devices: int = 1  # on this machine; under srun or torchrun, each task is one device
    precision: str = "auto"
    accumulate: int = 1  # passes that a device splits its share of a batch into
    gradient_checkpointing: bool = False
    compile: bool | None = None  # by default, long stages on a GPU
    workers: int = 0
    checkpoint_minutes: float = 5.0
    log_every: int = 20  # steps

    def __post_init__(self) -> None:
        _require_choice(self, "accelerator", "auto", "cpu", "gpu")
        _require_choice(self, "precision", "auto", "bf16", "float32")
        _require(self, "1 or more", "devices", "accumulate", "log_every", least=1)
        _require(self, "0 or more", "workers", "checkpoint_minutes", least=0)

    @property
    def device(self) -> torch.device:
        import torch

        if self.accelerator == "cpu" or (self.accelerator == "auto" and not torch.cuda.is_available()):
            return torch.device("cpu")
        wanted = int(os.environ.get("LOCAL_WORLD_SIZE", self.devices))
        if wanted > torch.cuda.device_count():
            raise WordLabError(
                f"The job needs {wanted} GPUs on this machine, and sees {torch.cuda.device_count()}."
            )
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))

    @property
    def bf16(self) -> bool:
        from wordlab.models.hardware import has_native_bf16

        return has_native_bf16(self.device) if self.precision == "auto" else self.precision == "bf16"


def _require(settings: object, wording: str, *names: str, least: float, most: float = float("inf")) -> None:
    for name in names:
        value = getattr(settings, name)
        if value is not None and not least <= value <= most:
            raise WordLabError(f"{name} must be {wording}, not {value}.")


def _require_choice(settings: object, name: str, *choices: str) -> None:
    if getattr(settings, name) not in choices:
        raise WordLabError(f"{name} must be one of {', '.join(choices)}, not {getattr(settings, name)}.")
