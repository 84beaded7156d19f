"""The optimiser of the first BERT code, which JUST-BLUE's BERT members were trained with."""

from collections.abc import Callable
from typing import Any

import torch

_LATE_STEP = 1e6  # by which Adam's bias correction has died away


class BertAdam(torch.optim.AdamW):
    """AdamW with no bias correction, which clips each tensor's gradient on its own."""

    def __init__(
        self, params: Any, lr: float, weight_decay: float = 0.01, max_grad_norm: float = 1.0
    ) -> None:
        super().__init__(params, lr, eps=1e-6, weight_decay=weight_decay, fused=True)
        self.max_grad_norm = max_grad_norm
        for weight in self._weights():
            moments = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
            self.state[weight] = {"step": torch.tensor(_LATE_STEP, device=weight.device), **moments}

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for weight in self._weights():
            torch.nn.utils.clip_grad_norm_(weight, self.max_grad_norm)
        super().step()
        return loss

    def _weights(self) -> list[torch.Tensor]:
        return [weight for group in self.param_groups for weight in group["params"]]
