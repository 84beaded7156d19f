"""`wordlab export` for a complexity model."""

import shutil
from pathlib import Path
from typing import Any

from lcp.blend import DESCRIPTION, Blend, member_names
from lcp.export.classifier import ITEMS, Classifier
from lcp.lexical.model import SHIPPED_FILE
from lcp.members.continued import ContinuedMember
from lcp.members.transformer import TransformerMember
from lcp.regressor import TextRegressor
from lcp.saved import StoredModel
from wordlab.core.atomic import write_json
from wordlab.export.card import HERE, Card, render
from wordlab.export.files import copy_model, export_folder
from wordlab.export.form import Outcome
from wordlab.export.origin import Origin
from wordlab.models.saving import SavedModel
from wordlab.training.settings import Runtime

_MEASURES = ("pearson", "spearman", "mae", "mse", "r2")
_CREDITS = SHIPPED_FILE.with_name("CREDITS.md")


def export(model: str | Path, output: str | Path) -> Outcome:
    """Write a run's model, or one member, into the new folder `output`."""
    stored = StoredModel.find(model)
    origin, groups = Origin.of(stored.folder), stored.description.get("groups")
    with export_folder(output, stored.folder) as folder:
        # A lone transformer goes at the top, where `from_pretrained` looks for it.
        is_lone = groups and len(stored.member_folders) == 1 and _network(stored, *stored.member_folders)
        outcomes = {
            name: _export_member(stored, name, folder if is_lone else folder / name)
            for name in stored.member_folders
        }
        if not is_lone:
            write_json(folder / DESCRIPTION, stored.description)
        outcome, usage = _overall(outcomes, is_stack=not groups), {}
        if outcome.obstacle:  # a damaged model is found now, and not by whoever receives it
            StoredModel(folder).open(Runtime()).predict(ITEMS)
        else:
            usage = {"pipeline": Classifier.pipeline, "example": _example(StoredModel(folder))}
        if has_lexicon := any(folder.glob("*/lexicon.npz")):
            shutil.copyfile(_CREDITS, folder / _CREDITS.name)
        title, scores = stored.description["name"], origin.scores(stored.only)
        Card("lcp", title, outcome, origin, _settings(stored, origin), scores, _MEASURES, **usage).write(
            folder,
            members={} if is_lone else outcomes,
            is_stack=not groups,
            has_lexicon=has_lexicon,
            has_norms=any(folder.glob("*/norms.npz")),
        )
    return outcome


def _network(stored: StoredModel, name: str) -> SavedModel | None:
    """A member's, if it is JUST-BLUE's. Classes must match exactly: a subclass may compute something else."""
    saved = SavedModel(stored.member_folders[name])
    is_tuned = stored.member_classes[name] in (TransformerMember, ContinuedMember)
    return saved if is_tuned and saved.factory.func is TextRegressor else None


def _export_member(stored: StoredModel, name: str, folder: Path) -> Outcome:
    if saved := _network(stored, name):
        return Classifier(saved).export(folder)
    copy_model(stored.member_folders[name], folder)
    return Outcome(obstacle=f"transformers has no class for a {stored.member_classes[name].__name__}")


def _overall(members: dict[str, Outcome], is_stack: bool) -> Outcome:
    if is_stack:
        return Outcome(obstacle="it is a stack, with fitted weights and intervals")
    # A weighted average is no further off than its worst member.
    return max(members.values(), key=lambda outcome: (bool(outcome.obstacle), outcome.difference))


def _example(exported: StoredModel) -> str:
    groups = exported.description["groups"]
    weights = dict(zip(member_names(groups), Blend.of(groups).weights[0].tolist(), strict=True))
    inputs = {
        name: SavedModel(path).description["settings"]["input"]
        for name, path in exported.member_folders.items()
    }
    if exported.is_lone:
        return render("lcp", "member.py.jinja", location=HERE, input=inputs.popitem()[1])
    return render("lcp", "ensemble.py.jinja", location=HERE, inputs=inputs, weights=weights)


def _settings(stored: StoredModel, origin: Origin) -> dict[str, Any]:
    if not origin.record:
        return {"members": stored.description["members"], "weights": stored.description.get("groups")}
    settings = origin.record["settings"]
    if names := settings.get("members") or settings.get("stacked"):
        # A stack has several runs of each member, one after another.
        runs = dict(zip(names, settings["needs"][:: len(settings["needs"]) // len(names)], strict=True))
        members = {name: runs[name]["member"] for name in stored.member_folders}
        data = settings["needs"][0]["data"]
        settings = ({} if stored.only else settings) | {"members": members, "data": data.get("whole", data)}
    return settings | {"seed": origin.record["seed"]}
