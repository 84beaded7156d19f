"""A kernel regression on a frozen transformer's states of the target, and on its lexical features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.lexical.inputs import LexicalInputs, is_context
from lcp.members.base import Predict
from lcp.members.lexical import LexicalMember
from lcp.regression.arrays import load_parts, save_parts
from lcp.regression.kernel import MAX_POINTS
from lcp.regression.state_kernel import StateKernel
from lcp.states.cache import BACKBONE
from lcp.states.spans import Span
from lcp.states.views import States, View
from wordlab.core import ranks
from wordlab.core.checks import Positive, number
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.settings import Runtime

_KERNEL = "kernel.npz"


@dataclass(frozen=True)
class FrozenMember(LexicalMember):
    backbone: Backbone
    layers: Sequence[int]  # from 1; their states are averaged
    window: int = 0  # words on each side of the target; with 0, the member is blind to the sentence
    lexical_gamma: Positive = 0.12
    state_gamma: Positive = 0.25
    alpha: Annotated[float, number("from 0.01, for a stable solution", lambda value: value >= 0.01)] = 0.8

    distributed = True  # the first rank does the work, but linking the backbone's files is for all

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self._view  # making it checks its settings

    @property
    def _view(self) -> View:
        return View(self.backbone, self.layers, self.window)

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        weights, points = ranks.on_first(lambda: self._fit(data, context.runtime, folder))
        context.adopt(weights, folder / BACKBONE)
        return {"examples": len(data.splits.train), "distinct_inputs": points}

    def _fit(self, data: RatedWords, runtime: Runtime, folder: Path) -> tuple[Path, int]:
        weights = self._view.prepare(data.unlabelled(), runtime, folder)
        items = data.splits.train
        inputs, lexical = LexicalInputs.fit(items, self.norms)
        kernel = StateKernel.fit(
            lexical[:, _visible(inputs, self.window)],
            States(folder, runtime)(items),
            np.array([item.complexity for item in items]),
            np.array([self.lexical_gamma, self.state_gamma]),
            self.alpha,
        )
        inputs.save(folder)
        save_parts(folder / _KERNEL, [kernel], compress=False)
        return weights, len(kernel.weights)

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        inputs, states = LexicalInputs.load(folder), States(folder, runtime)
        (kernel,), visible = load_parts(folder / _KERNEL, StateKernel), _visible(inputs, states.window)

        def regress(items: Sequence[Item], lexical: np.ndarray) -> np.ndarray:
            return kernel.predict(lexical[:, visible], states(items))

        return lambda items: inputs.predict(items, regress)

    def check(self, data: RatedWords) -> Cost:
        self._view.check()
        items = data.splits.train
        points = len(items) if self.window else len({Span.around(item, 0) for item in items})
        if points > MAX_POINTS:
            raise WordLabError(
                f"A member on frozen states takes up to {MAX_POINTS:,} training rows, or with window=0 "
                f"that many different targets, and the data has {points:,}. Use trees or a transformer."
            )
        return Cost(kept_bytes=2 * points * self.backbone.config.hidden_size * (2 if self.window else 1))

    def labels(self) -> dict[str, Label]:
        return {"model": self.backbone.label, "input": "frozen_window" if self.window else "frozen_token"}


def _visible(inputs: LexicalInputs, window: int) -> np.ndarray:
    return ~is_context(inputs.featurize.names) | bool(window)
