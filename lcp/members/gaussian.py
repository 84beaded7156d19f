"""A member of Gaussian processes, on the lexical features, several frozen transformers and more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.lexical.inputs import LexicalInputs
from lcp.members.base import Predict
from lcp.members.lexical import LexicalMember
from lcp.regression.kernel import MAX_POINTS, merge_repeats
from lcp.regression.process import COMPONENTS, GaussianProcess
from lcp.states.cache import BACKBONE
from lcp.states.process_inputs import ProcessInputs, prepare_inputs
from lcp.states.views import View
from wordlab.core import ranks
from wordlab.core.atomic import read_json, write_json
from wordlab.core.checks import Count
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Label
from wordlab.training.settings import Runtime

_DESCRIPTION = "processes.json"
_FEWEST_PHRASES = 20
_IN_SENTENCE, _BARE = "in_sentence", "bare"  # a process each: one that knows sentences misjudges a word list


@dataclass(frozen=True)
class GaussianMember(LexicalMember):
    views: Mapping[str, View | None]  # null leaves one out
    language_model: Backbone | None = None
    steps: Count = 40  # of learning the covariance

    distributed = True  # the first rank does the work, but linking the backbones' files is for all

    def __post_init__(self) -> None:
        super().__post_init__()
        views = self.views.values() if isinstance(self.views, Mapping) else ()
        if not any(views) or not all(isinstance(view, View | None) for view in views):
            raise WordLabError("views must name one view or more, as in +view@member.views.NAME=bert.")
        if not isinstance(self.language_model, Backbone | None):
            raise WordLabError("Set language_model.name to a hub id or a folder, or language_model to null.")

    def identity(self) -> dict[str, Any]:
        # A report tells runs apart only by the settings that they all have.
        always = {"input": "+".join(self._views), "surprisal": bool(self.language_model)}
        return super().identity() | {"views": self._views, **always}

    @property
    def _views(self) -> dict[str, View]:
        return {name: view for name, view in sorted(self.views.items()) if view}

    def _language_model_for(self, data: RatedWords) -> Backbone | None:
        phrases = sum(item.is_multiword for item in data.splits.train)
        return self.language_model if phrases >= _FEWEST_PHRASES else None

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        items, language_model = data.splits.train, self._language_model_for(data)
        needed = ranks.on_first(
            lambda: prepare_inputs(
                self._views, language_model, items, data.unlabelled(), context.runtime, folder
            )
        )
        for subfolder, weights in needed.items():
            context.adopt(weights, subfolder / BACKBONE)
        return ranks.on_first(lambda: self._fit(items, context, folder)) | {"surprisal": bool(language_model)}

    def _fit(self, items: Sequence[Item], context: RunContext, folder: Path) -> dict[str, Any]:
        lexical, _ = LexicalInputs.fit(items, self.norms)
        gather, labels = ProcessInputs(folder, context.runtime), np.array([item.complexity for item in items])
        training = {_BARE: [item.bare() for item in items]}
        if not all(item.is_bare for item in items):
            training[_IN_SENTENCE] = list(items)
        view_weights = {}
        for name, rows in training.items():
            kept, means, counts = merge_repeats(map(_input_of, rows), labels)
            distinct = [rows[at] for at in kept]
            targets = np.unique([item.token.casefold() for item in distinct], return_inverse=True)[1]
            inputs = gather(distinct, lexical(distinct))
            process = GaussianProcess.fit(inputs, means, counts, targets, self.steps, context.seed)
            process.save(folder / f"{name}.npz")
            view_weights[name] = dict(
                zip(self._views, process.covariance.view_weights.T.tolist(), strict=True)
            )
        lexical.save(folder)
        write_json(folder / _DESCRIPTION, list(training))
        return {"examples": len(items), "view_weights": view_weights}

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        lexical, gather = LexicalInputs.load(folder), ProcessInputs(folder, runtime)
        names = read_json(folder / _DESCRIPTION)
        processes = {name: GaussianProcess.load(folder / f"{name}.npz") for name in {_BARE, *names}}

        def ask(name: str, items: Sequence[Item]) -> np.ndarray:
            return lexical.predict(items, lambda some, rows: processes[name].predict(gather(some, rows)))

        def predict(items: Sequence[Item]) -> np.ndarray:
            in_sentence = np.array([_IN_SENTENCE in processes and not item.is_bare for item in items], bool)
            scores = np.empty(len(items))
            if chosen := list(compress(items, in_sentence)):
                scores[in_sentence] = ask(_IN_SENTENCE, chosen)
            if others := [item.bare() for item in compress(items, ~in_sentence)]:
                scores[~in_sentence] = ask(_BARE, others)
            return scores

        return predict

    def check(self, data: RatedWords) -> Cost:
        for view in self._views.values():
            view.check()
        if language_model := self._language_model_for(data):
            language_model.check_causal_lm()
        if (rows := len(set(map(_input_of, data.splits.train)))) > MAX_POINTS:
            raise WordLabError(
                f"A Gaussian process takes up to {MAX_POINTS:,} different training rows, "
                f"and the data has {rows:,}. Use trees or a transformer."
            )
        return Cost(kept_bytes=2 * rows * len(self._views) * COMPONENTS * 4)

    def labels(self) -> dict[str, Label]:
        return {"model": "gaussian", "input": f"{len(self._views)}_views"}


def _input_of(item: Item) -> tuple[str, str, int]:
    return item.sentence, item.token, item.start
