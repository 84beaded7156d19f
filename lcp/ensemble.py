"""JUST-BLUE's ensemble (§3.3): a weighted average within each pair of members, then the pairs' mean."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import torch
from pytorch_lightning.utilities import rank_zero_only
from torch import Tensor, nn

from lcp.blend import Blend, save_regressors
from lcp.item import Item
from lcp.module import ComplexityModule, ComplexityScoring
from wordlab.core.checks import check_settings, number
from wordlab.errors import WordLabError
from wordlab.models.text_model import Example, Scorer

_INPUTS = ("token", "sentence")


class JustBlue(ComplexityScoring):
    """Trained members, for `validate`, `test` and `predict`. It has nothing of its own to fit."""

    model: "_Members"

    def __init__(
        self,
        pairs: Sequence[tuple[ComplexityModule, ComplexityModule]],
        token_weight: Annotated[float, number("from 0 to 1", lambda weight: 0 <= weight <= 1)] = 0.8,
    ) -> None:
        """Each pair is one backbone's token member and its sentence member."""
        super().__init__()
        check_settings(JustBlue, locals())
        inputs = {tuple(getattr(member.model, "input", None) for member in pair) for pair in pairs}
        if inputs != {_INPUTS}:
            raise WordLabError(
                'Each pair must be a member with input="token", then one with input="sentence".'
            )
        self.groups = {
            f"pair{number}": {f"token{number}": token_weight, f"sentence{number}": 1 - token_weight}
            for number in range(1, len(pairs) + 1)
        }
        self.model = _Members([member.model for pair in pairs for member in pair], Blend.of(self.groups))

    @rank_zero_only
    def save_model(self, folder: str | Path) -> None:
        """Into a new folder, as `lcp predict --model` takes it."""
        names = [name for weights in self.groups.values() for name in weights]
        save_regressors(folder, self.groups, dict(zip(names, self.model.members, strict=True)))


class _Members(Scorer[Item]):
    """An example holds each member's own tokens."""

    weights: Tensor

    def __init__(self, members: Sequence[Any], blend: Blend) -> None:
        super().__init__()
        self.members: Any = nn.ModuleList(members)
        self.register_buffer("weights", torch.tensor(blend.weights[0], dtype=torch.float32))

    def encode(self, records: Sequence[Item]) -> list[list[Sequence[int]]]:
        each = (member.encode(records) for member in self.members)
        return [[tokens for (tokens,) in own] for own in zip(*each, strict=True)]

    def collate(self, examples: Sequence[Example]) -> list[Any]:
        columns = zip(self.members, zip(*examples, strict=True), strict=True)
        return [member.collate([[tokens] for tokens in column]) for member, column in columns]

    def forward(self, batch: Sequence[Any]) -> Tensor:
        scores = torch.cat(
            [member(inputs) for member, inputs in zip(self.members, batch, strict=True)], dim=1
        )
        return (scores.clamp(0, 1) * self.weights).sum(dim=1, keepdim=True)
