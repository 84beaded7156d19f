"""A Gaussian process on the lexical features, several frozen transformers and a phrase's surprisal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcp.data import RatedWords
from lcp.item import Item
from lcp.members.base import Predict
from lcp.members.kernel import MAX_POINTS
from lcp.members.lexical_inputs import LexicalInputs, LexicalMember
from lcp.members.process import COMPONENTS, GaussianProcess, Inputs
from lcp.members.states import BACKBONE, States, View
from lcp.members.surprisal import Surprisals, prepare_surprisals
from wordlab import ranks
from wordlab.errors import WordLabError
from wordlab.io.atomic import read_json, write_json
from wordlab.models.backbone import Backbone
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.settings import Runtime

_DESCRIPTION, _SURPRISAL = "gaussian.json", "surprisal"
_IN_SENTENCE, _BARE = "in_sentence", "bare"  # a process each: one that knows sentences misjudges a word list
_FEWEST_PHRASES = 20
_SURPRISAL_WEIGHT = 1.5  # as few rows have a surprisal, it starts with more say than another feature
_FURTHEST = 4  # deviations from the training phrases' mean


@dataclass(frozen=True)
class GaussianMember(LexicalMember):
    views: Mapping[str, View | None]  # null leaves one out
    language_model: Backbone | None = None
    steps: int = 40  # of learning the covariance

    distributed = True  # the first rank does the work, but linking the backbones' files is for all

    def __post_init__(self) -> None:
        self.require_positive("steps", kind=int)
        views = self.views.values() if isinstance(self.views, Mapping) else ()
        if not any(views) or not all(isinstance(view, View | None) for view in views):
            raise WordLabError("views must name one view or more, as in +view@member.views.NAME=bert.")
        if not isinstance(self.language_model, Backbone | None):
            raise WordLabError("Set language_model.name to a hub id or a folder, or language_model to null.")

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"views": self._views}

    @property
    def _views(self) -> dict[str, View]:
        return {name: view for name, view in sorted(self.views.items()) if view}

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        for part, weights in ranks.on_first(lambda: self._prepare(data, context.runtime, folder)).items():
            context.adopt(weights, folder / part / BACKBONE)
        return ranks.on_first(lambda: self._fit(data.splits.train, context, folder))

    def _prepare(self, data: RatedWords, runtime: Runtime, folder: Path) -> dict[str, Path]:
        """Cache what the transformers make of the data. Returns the weights that each subfolder needs."""
        items, weights = data.unlabelled(), {}
        for place, view in enumerate(self._views.values()):
            weights[f"view{place}"] = view.prepare(items, runtime, folder / f"view{place}")
        if self.language_model and sum(item.is_multiword for item in data.splits.train) >= _FEWEST_PHRASES:
            weights[_SURPRISAL] = prepare_surprisals(self.language_model, items, runtime, folder / _SURPRISAL)
        return weights

    def _fit(self, items: Sequence[Item], context: RunContext, folder: Path) -> dict[str, Any]:
        lexical, _ = LexicalInputs.fit(items, self.norms)
        scale = None
        if (folder / _SURPRISAL).exists():
            found = Surprisals(folder / _SURPRISAL, context.runtime)([i for i in items if i.is_multiword])
            scale = [found.mean(axis=0).tolist(), found.std(axis=0).clip(min=0.1).tolist()]
        training = {_BARE: [item.bare() for item in items]}
        if not all(item.is_bare for item in items):
            training[_IN_SENTENCE] = list(items)
        description = {"views": list(self._views), "surprisal_scale": scale, "processes": list(training)}
        write_json(folder / _DESCRIPTION, description)
        lexical.save(folder)

        gather, view_weights = _Gatherer(folder, context.runtime), {}
        for name, rows in training.items():
            distinct, labels, counts = _merge_repeats(rows)
            targets = np.unique([item.token.casefold() for item in distinct], return_inverse=True)[1]
            inputs = gather(distinct, lexical(distinct))
            process = GaussianProcess.fit(inputs, labels, counts, targets, self.steps, context.seed)
            process.save(folder / f"{name}.npz")
            view_weights[name] = dict(
                zip(self._views, process.covariance.view_weights.T.tolist(), strict=True)
            )
        return {"examples": len(items), "view_weights": view_weights}

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        lexical, gather = LexicalInputs.load(folder), _Gatherer(folder, runtime)
        names = read_json(folder / _DESCRIPTION)["processes"]
        processes = {name: GaussianProcess.load(folder / f"{name}.npz") for name in names}

        def ask(name: str, items: Sequence[Item]) -> np.ndarray:
            return lexical.predict(items, lambda some, rows: processes[name].predict(gather(some, rows)))

        def predict(items: Sequence[Item]) -> np.ndarray:
            in_sentence = np.array([_IN_SENTENCE in processes and not item.is_bare for item in items], bool)
            scores = np.empty(len(items))
            if chosen := [items[at] for at in np.flatnonzero(in_sentence)]:
                scores[in_sentence] = ask(_IN_SENTENCE, chosen)
            if others := [items[at].bare() for at in np.flatnonzero(~in_sentence)]:
                scores[~in_sentence] = ask(_BARE, others)
            return scores

        return predict

    def check(self, data: RatedWords) -> Cost:
        for view in self._views.values():
            view.check()
        if self.language_model:
            self.language_model.check_causal_lm()
        if (rows := len(data.splits.train)) > MAX_POINTS:
            raise WordLabError(
                f"A Gaussian process takes up to {MAX_POINTS:,} training rows, and the data has {rows:,}. "
                "Use trees or a transformer."
            )
        return Cost(kept_bytes=2 * rows * len(self._views) * COMPONENTS * 4)

    def labels(self) -> dict[str, Label]:
        return {"model": "gaussian", "input": f"{len(self._views)}_views"}


class _Gatherer:
    """From items and their lexical inputs to all of a process's inputs."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        description = read_json(folder / _DESCRIPTION)
        self._views = [States(folder / f"view{place}", runtime) for place in range(len(description["views"]))]
        self._scale = description["surprisal_scale"]
        self._surprisals = Surprisals(folder / _SURPRISAL, runtime) if self._scale else None

    def __call__(self, items: Sequence[Item], lexical: np.ndarray) -> Inputs:
        is_phrase = np.array([item.is_multiword for item in items])
        if self._surprisals:
            mean, deviation = np.array(self._scale)
            standard = np.zeros((len(items), len(mean)), np.float32)
            if phrases := [item for item in items if item.is_multiword]:
                standard[is_phrase] = (self._surprisals(phrases) - mean) / deviation
            lexical = np.hstack([lexical, _SURPRISAL_WEIGHT * standard.clip(-_FURTHEST, _FURTHEST)])
        return Inputs(lexical, [view(items) for view in self._views], is_phrase)


def _merge_repeats(items: Sequence[Item]) -> tuple[list[Item], np.ndarray, np.ndarray]:
    """The distinct inputs, with the mean and the number of their labels."""
    first: dict[tuple[str, str, int], int] = {}
    keys = [first.setdefault((item.sentence, item.token, item.start), at) for at, item in enumerate(items)]
    kept, point_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    totals = np.bincount(point_of, np.array([item.complexity for item in items]))
    return [items[at] for at in kept], totals / counts, counts
