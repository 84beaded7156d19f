"""What a Gaussian process sees of items, and the part of a member's folder that it comes from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from lcp.item import Item
from lcp.regression.arrays import load_parts, save_parts
from lcp.regression.process import Inputs
from lcp.states.domains import Domains
from lcp.states.surprisal import Surprisals, prepare_surprisals
from lcp.states.views import States, View
from wordlab.core.atomic import read_json, write_json
from wordlab.models.backbone import Backbone
from wordlab.training.settings import Runtime

_DESCRIPTION, _SURPRISAL, _DOMAINS = "inputs.json", "surprisal", "domains.npz"
_FURTHEST = 4  # deviations from the training phrases' mean surprisal
# Beside the many lexical features, these few start with more say than one of them.
_SURPRISAL_WEIGHT, _DOMAIN_WEIGHT = 1.5, 4


def prepare_inputs(
    views: Mapping[str, View],
    language_model: Backbone | None,
    training: Sequence[Item],
    unlabelled: Sequence[Item],
    runtime: Runtime,
    folder: Path,
) -> dict[Path, Path]:
    """Fill `folder` for ProcessInputs. Returns, for each subfolder, the saved layers that it still needs."""
    weights, scale = {}, None
    for place, view in enumerate(views.values()):
        weights[folder / f"view{place}"] = view.prepare(unlabelled, runtime, folder / f"view{place}")
    if language_model:
        phrases = [item for item in training if item.is_multiword]
        weights[folder / _SURPRISAL] = prepare_surprisals(
            language_model, unlabelled, runtime, folder / _SURPRISAL
        )
        found = Surprisals(folder / _SURPRISAL, runtime)(phrases)
        scale = [found.mean(axis=0).tolist(), found.std(axis=0).clip(min=0.1).tolist()]
    if domains := Domains.fit(training):
        save_parts(folder / _DOMAINS, [domains])
    write_json(folder / _DESCRIPTION, {"views": list(views), "surprisal": scale, "domains": bool(domains)})
    return weights


class ProcessInputs:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        description = read_json(folder / _DESCRIPTION)
        self._views = [States(folder / f"view{place}", runtime) for place in range(len(description["views"]))]
        self._scale = description["surprisal"]
        self._surprisals = Surprisals(folder / _SURPRISAL, runtime) if self._scale else None
        self._domains = load_parts(folder / _DOMAINS, Domains)[0] if description["domains"] else None

    def __call__(self, items: Sequence[Item], lexical: np.ndarray) -> Inputs:
        features, is_phrase = [lexical], np.array([item.is_multiword for item in items])
        if self._surprisals:
            mean, deviation = np.array(self._scale)
            standard = np.zeros((len(items), len(mean)))
            if phrases := [item for item in items if item.is_multiword]:
                standard[is_phrase] = (self._surprisals(phrases) - mean) / deviation
            features.append(_SURPRISAL_WEIGHT * standard.clip(-_FURTHEST, _FURTHEST))
        if self._domains:
            features.append(_DOMAIN_WEIGHT * self._domains(items))
        return Inputs(np.hstack(features, dtype=np.float32), [view(items) for view in self._views], is_phrase)
