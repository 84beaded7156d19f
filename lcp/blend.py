"""A weighted sum of members' predictions, whether its weights are given (JUST-BLUE) or fitted (a stack)."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcp.regression.conformal import KINDS, Margins
from wordlab.core.atomic import atomic_path, new_folder, write_json
from wordlab.errors import WordLabError
from wordlab.models.saving import ENSEMBLE_DESCRIPTION, FORMAT, save_model

DESCRIPTION = ENSEMBLE_DESCRIPTION
ENSEMBLE = "ensemble"
REST = "rest"

Groups = Mapping[str, Mapping[str, float]]  # group -> member -> weight. The paper's groups are its backbones.


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray  # KINDS by members
    intercepts: np.ndarray
    margins: Margins | None = None

    @classmethod
    def of(cls, groups: Groups) -> "Blend":
        """The mean of the groups' weighted averages, for every kind of item."""
        weights = [weight / len(groups) for group in groups.values() for weight in group.values()]
        return cls(np.tile(weights, (len(KINDS), 1)), np.zeros(len(KINDS)))

    def __call__(self, predictions: np.ndarray, kinds: np.ndarray | int = 0) -> np.ndarray:
        """From items by members to a row for each item: its prediction and, with margins, low and high."""
        blended = ((predictions * self.weights[kinds]).sum(axis=1) + self.intercepts[kinds]).clip(0, 1)
        if self.margins is None:
            return blended[:, None]
        return self.margins.around(blended, predictions.std(axis=1), np.asarray(kinds))

    def as_json(self) -> dict[str, Any]:
        assert self.margins is not None
        lines = zip(KINDS, self.weights, self.intercepts, self.margins.coefficients, strict=True)
        kinds = {
            kind: {"weights": weights.tolist(), "intercept": float(intercept), "margin": margin.tolist()}
            for kind, weights, intercept, margin in lines
        }
        return {"coverage": float(self.margins.coverage), **kinds}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Blend":
        weights, intercepts, margins = (
            np.array([saved[kind][key] for kind in KINDS], float)
            for key in ("weights", "intercept", "margin")
        )
        return cls(weights, intercepts, Margins(np.array(saved["coverage"], float), margins))


def describe_model(folder: Path, name: str, weights: Groups | Blend, classes: Mapping[str, str]) -> None:
    """Make `folder`, which has a folder for each member, into a model that `lcp.saved` opens."""
    blend = {"stack": weights.as_json()} if isinstance(weights, Blend) else {"groups": weights}
    write_json(folder / DESCRIPTION, {"format": FORMAT, "name": name, **blend, "members": classes})


def save_regressors(folder: str | Path, groups: Groups, regressors: Mapping[str, Any]) -> None:
    """Networks that were trained from Python, as a run would have saved them."""
    with atomic_path(new_folder(folder)) as staged:
        for name, regressor in regressors.items():
            save_model(regressor, staged / name)
        classes = dict.fromkeys(regressors, "lcp.members.transformer:TransformerMember")
        describe_model(staged, Path(folder).name, groups, classes)


def settle_weights(groups: Mapping[str, Mapping[str, float | str]]) -> dict[str, dict[str, float]]:
    """Check a config's weights, work out each `rest`, and leave out what weighs nothing."""
    settled = {group: kept for group, weights in groups.items() if (kept := _settle_group(group, weights))}
    if not settled:
        raise WordLabError("The ensemble has no member with a weight above 0.")
    # Each name is a model of the results, and part of a file's name. A group of one is its member.
    names = [ENSEMBLE, *member_names(settled), *(group for group in settled if len(settled[group]) > 1)]
    for name, count in Counter(names).items():
        if count > 1 or not re.fullmatch(r"\w+", str(name)):
            raise WordLabError(
                f"'{name}' cannot name a member or group: use a new name, of letters, digits and _."
            )
    return settled


def member_names(groups: Mapping[str, Mapping[str, object]]) -> list[str]:
    return [name for weights in groups.values() for name in weights]


def _settle_group(group: str, weights: Mapping[str, float | str]) -> dict[str, float]:
    if not isinstance(weights, Mapping):
        raise WordLabError(f"ensemble.{group} must give members their weights, as in ensemble.{group}.svm=1.")
    given = {name: weight for name, weight in weights.items() if isinstance(weight, int | float)}
    rest = round(1 - sum(given.values()), 12)
    settled = {
        name: given.get(name, rest if weight == REST else math.nan) for name, weight in weights.items()
    }
    if not any(settled.values()):
        return {}
    if not (min(settled.values()) >= 0 and math.isclose(sum(settled.values()), 1)):
        shown = ", ".join(f"{name}={weight}" for name, weight in weights.items())
        raise WordLabError(f"The weights of ensemble.{group} must be 0 or more and add up to 1: {shown}.")
    return {name: float(weight) for name, weight in settled.items() if weight}
