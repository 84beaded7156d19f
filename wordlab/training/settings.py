"""A stage's settings, which decide what is learnt, and the runtime's, which do not."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from wordlab.core.checks import (
    Checked,
    Count,
    Flag,
    NotNegative,
    Positive,
    Rule,
    Whole,
    number,
    one_of,
    whole,
)
from wordlab.errors import WordLabError

if TYPE_CHECKING:
    import torch

Warmup = Annotated[float, number("from 0 to 1", lambda share: 0 <= share <= 1)]  # a share of the steps

# Lightning's own names may be given too.
_PRECISIONS = {"bf16": "bf16-mixed", "float32": "32-true", "16": "16-mixed", "32": "32-true", "64": "64-true"}
_PRECISION = one_of("auto", "bf16", "float32", "bf16-mixed", "16-mixed", "32-true", "bf16-true", "64-true")


@dataclass(frozen=True)
class Stage(Checked):
    """One call of `Trainer.fit`."""

    epochs: Whole  # 0 leaves the stage out
    learning_rate: Positive
    batch_size: Count  # of one optimiser step, over all devices
    monitor: str  # the validation measure that chooses the model: higher is better, except for "loss"
    warmup: Warmup = 0.06
    weight_decay: NotNegative = 0.01
    max_grad_norm: NotNegative = 1.0  # 0 for no clipping
    validate_every: Count | None = None  # steps; there is also a validation at the end of each epoch
    patience: Count | None = None  # stop after this many validations without improvement
    min_delta: NotNegative = 0.0  # the least gain that renews the patience; any gain makes a model the best
    keep: Annotated[str, one_of("best", "last")] = "best"

    def steps(self, examples: int) -> int:
        return math.ceil(examples / self.batch_size) * self.epochs

    def require_monitor(self, measures: tuple[str, ...]) -> None:
        one_of(*measures).require("monitor", self.monitor)


@dataclass(frozen=True)
class Runtime(Checked):
    accelerator: Annotated[str, one_of("auto", "cpu", "gpu")] = "auto"
    # On this machine. Under srun or torchrun, each task is one device.
    devices: Annotated[int, Rule("a number of devices (CUDA_VISIBLE_DEVICES picks them)", whole(1).holds)] = 1
    precision: Annotated[
        str, Rule(_PRECISION.wording, lambda name: name in _PRECISIONS or _PRECISION.holds(name))
    ] = "auto"
    accumulate: Count = 1  # passes that a device splits its share of a batch into
    gradient_checkpointing: Flag = False
    compile: Flag | None = None  # by default, long stages on a GPU
    workers: Whole = 0
    checkpoint_minutes: NotNegative = 5.0
    log_every: Count = 20  # steps

    @property
    def device(self) -> "torch.device":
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
    def lightning_precision(self) -> str:
        from wordlab.models.hardware import has_native_bf16

        if self.precision == "auto":
            return "bf16-mixed" if has_native_bf16(self.device) else "32-true"
        return _PRECISIONS.get(self.precision, self.precision)

    @property
    def bf16(self) -> bool:
        return self.lightning_precision.startswith("bf16")


@dataclass(frozen=True)
class Parts:
    """The Lightning objects that a user has chosen, as factories: each stage builds its own."""

    module: Callable[..., Any] | None = None  # by default, the task's
    optimizer: Callable[..., Any] | None = None
    scheduler: Callable[..., Any] | None = None
    trainer: Callable[..., Any] | None = None  # its `keywords` overrule the stage's and the runtime's
    callbacks: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    loggers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # Those that may change a result and are not the default. They join the settings of a job that trains.
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def trainer_arguments(self) -> dict[str, Any]:
        return dict(getattr(self.trainer, "keywords", {}))
