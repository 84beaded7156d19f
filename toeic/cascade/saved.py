"""The default cascade, and those that runs save: a model's folder that also holds the other models."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toeic.cascade.panel import Panel
from toeic.heads import Head
from wordlab.core.atomic import read_json, write_json
from wordlab.errors import WordLabError
from wordlab.io.presets import preset
from wordlab.models.saving import FreshModel, ModelSource, SavedModel, save_model

_DESCRIPTION = "cascade.json"  # under the format number of the model beside it
_FITTED_WEIGHTS = (0.311, 0.68, 0.434, 0.692, -1.134)  # on the second bank's validation part


class Cascade(NamedTuple):
    first: ModelSource
    judges: Sequence[ModelSource]
    margin: float
    weights: Sequence[float]


def _fresh(head: str, backbone: str) -> FreshModel:
    return FreshModel(
        preset(f"toeic/head/{head}").factory(), preset(f"common/backbone/{backbone}").factory()()
    )


def _default() -> Cascade:
    """What `python -m toeic.train experiment=cascade` fits."""
    experiment = preset("toeic/experiment/cascade")
    cascade = preset(f"toeic/cascade/{experiment.choices['cascade']}")
    choices = experiment.choices | cascade.choices
    others = [
        key.removesuffix("head") for key in choices if key.startswith("others.") and key.endswith(".head")
    ]
    first, *judges = (
        _fresh(choices[f"{at}head"], choices[f"{at}backbone"]) for at in ("first.", "", *others)
    )
    return Cascade(first, judges, cascade.settings["margin"], _FITTED_WEIGHTS)


DEFAULT = _default()


def save_cascade(first: Head, panel: Panel, folder: Path) -> None:
    """The panel's first judge is the folder's own model."""
    main, *others = (judge.load() for judge in panel.judges)
    save_model(main, folder)
    for number, model in enumerate([first, *others]):
        save_model(model, folder / "cascade" / str(number))
    description = {"models": 1 + len(others), "margin": panel.margin, "weights": panel.weights}
    write_json(folder / _DESCRIPTION, description)


def is_cascade(folder: Path) -> bool:
    return (folder / _DESCRIPTION).exists() or (folder / "cascade").exists()


def read_cascade(folder: Path) -> Cascade:
    try:
        description = read_json(folder / _DESCRIPTION)
        first, *others = (
            SavedModel(folder / "cascade" / str(number)) for number in range(description["models"])
        )
        return Cascade(first, [SavedModel(folder), *others], description["margin"], description["weights"])
    except (OSError, ValueError, KeyError) as error:
        raise WordLabError(f"The model in {folder} is damaged: cannot read its {_DESCRIPTION}.") from error
