"""`wordlab export` for a TOEIC model."""

from pathlib import Path
from typing import Any

from toeic.cascade.saved import is_cascade, read_cascade
from toeic.export.forms import FORMS
from wordlab.export.card import HERE, Card
from wordlab.export.files import copy_model, export_folder
from wordlab.export.form import Outcome
from wordlab.export.origin import Origin
from wordlab.models.saving import SavedModel
from wordlab.runs.folder import find_model


def export(model: str | Path, output: str | Path) -> Outcome:
    """Write a run's model, or one stage's, into the new folder `output`."""
    saved = SavedModel(find_model(model, "toeic"))
    kind, origin, stage = saved.factory.func, Origin.of(saved.folder), saved.folder.resolve().name
    usage: dict[str, Any] = {}
    with export_folder(output, saved.folder) as folder:
        if kind in FORMS and not is_cascade(saved.folder):
            form = FORMS[kind](saved)
            outcome = form.export(folder)
            if not outcome.obstacle:
                usage = {"pipeline": form.pipeline, "example": form.example(HERE)}
        else:
            outcome = _copy(saved, folder)
        settings = _settings(saved, origin, stage)
        title = f"{saved.description['backbone']} with a {kind.__name__} for TOEIC questions"
        card = Card("toeic", title, outcome, origin, settings, origin.scores(stage), ["accuracy"], **usage)
        max_length = saved.description["settings"].get("max_length")
        card.write(folder, head=kind.__name__, max_length=max_length, augmented=settings.get("augmented"))
    return outcome


def _copy(saved: SavedModel, folder: Path) -> Outcome:
    copy_model(saved.folder, folder)
    cascade = read_cascade(folder) if is_cascade(folder) else None
    for model in (cascade.first, *cascade.judges) if cascade else [SavedModel(folder)]:
        model.load()  # a damaged model is found now, and not by whoever receives it
    return Outcome(obstacle="it is a cascade of models" if cascade else "its head is a class of its own")


def _settings(saved: SavedModel, origin: Origin, stage: str) -> dict[str, Any]:
    if not origin.record:
        return {"head": saved.description["settings"]}
    settings = origin.record["settings"] | {"seed": origin.record["seed"]}
    # The first stage's model has not met the second's data.
    return settings | {"finetune": None} if stage == "augmented" else settings
