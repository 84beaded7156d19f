"""A saved model: a transformers folder, the head's own weights, and a JSON description. No pickle."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordlab.core.atomic import atomic_path, read_json, require_known_format, write_json
from wordlab.core.checks import check_settings
from wordlab.core.identity import bound_settings
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.migration import MOVED_CLASSES
from wordlab.models.scaling import ScaledBackbone

if TYPE_CHECKING:
    from wordlab.models.text_model import TextModel

FORMAT = 1
DESCRIPTION = "wordlab.json"
ENSEMBLE_DESCRIPTION = "ensemble.json"  # of a folder that has a folder for each of several models
_HEAD_WEIGHTS = "head.safetensors"
_TRAINED_ON = "trained_on.txt"


@dataclass(frozen=True)
class FreshModel:
    """A new head on a pretrained backbone. `factory` is a model's class with its settings."""

    factory: partial[Any]
    backbone: Backbone

    @property
    def description(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "class": class_name(self.factory.func),
            "settings": bound_settings(self.factory),
            "backbone": self.backbone.label,
        }

    def check(self) -> None:
        """Find what can be found without loading the weights."""
        from wordlab.models.text_model import TextModel

        for kind in (self.factory.func, TextModel):
            check_settings(kind, bound_settings(self.factory))
        if getattr(self.factory.func, "masked_lm", False):
            self.backbone.check_masked_lm()
        if getattr(self.factory.func, "causal_lm", False):
            self.backbone.check_causal_lm()

    def load(self) -> TextModel[Any]:
        model = self.factory(self.backbone)
        model.description = self.description
        return model


@dataclass(frozen=True)
class SavedModel:
    folder: Path

    @cached_property
    def description(self) -> dict[str, Any]:
        return read_description(self.folder)

    @property
    def backbone(self) -> Backbone:
        scale = self.description.get("scale")
        return ScaledBackbone(str(self.folder), scale=scale) if scale else Backbone(str(self.folder))

    @property
    def factory(self) -> partial[Any]:
        from wordlab.models.text_model import TextModel

        description = self.description
        return partial(resolve_class(description["class"], TextModel, self.folder), **description["settings"])

    @property
    def trained_on(self) -> set[str]:
        return read_trained_on(self.folder)

    def identity(self) -> dict[str, Any]:
        return {"files": self.folder, "factory": self.factory}

    def check(self) -> None:
        FreshModel(self.factory, self.backbone).check()

    def load(self) -> TextModel[Any]:
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        try:
            model = self.factory(self.backbone)
            weights = load_file(self.folder / _HEAD_WEIGHTS)
        except (OSError, SafetensorError) as error:
            raise WordLabError(f"The model in {self.folder} is damaged: {error}") from error
        if weights.keys() != _head_weights(model).keys():
            raise WordLabError(
                f"The weights in {self.folder} do not fit {type(model).__name__} as it is now."
            )
        model.load_state_dict(weights, strict=False)
        model.description, model.trained_on = self.description, self.trained_on
        return model


ModelSource = FreshModel | SavedModel


def save_model(model: TextModel[Any], folder: Path) -> None:
    with atomic_path(folder) as staged:
        model.encoder.transformer.save_pretrained(staged)
        model.tokenizer.save(staged)
        save_head(model, staged)


def save_head(model: TextModel[Any], folder: Path, scale: float | None = None) -> None:
    """What WordLab adds to a transformers folder. `scale` is that of the backbone as it is saved there."""
    from safetensors.torch import save_file

    save_file(_head_weights(model), folder / _HEAD_WEIGHTS)
    description = {key: value for key, value in model.description.items() if key != "scale"}
    write_json(folder / DESCRIPTION, description | ({"scale": scale} if scale else {}))
    write_trained_on(folder, model.trained_on)


def read_trained_on(folder: Path) -> set[str]:
    file = folder / _TRAINED_ON
    return set(file.read_text(encoding="ascii").split()) if file.exists() else set()


def write_trained_on(folder: Path, hashes: set[str]) -> None:
    if hashes:
        (folder / _TRAINED_ON).write_text("\n".join(sorted(hashes)), encoding="ascii")


def read_description(folder: Path, name: str = DESCRIPTION) -> dict[str, Any]:
    try:
        description = read_json(folder / name)
    except (OSError, ValueError) as error:
        raise WordLabError(
            f"{folder} holds no WordLab model, or a damaged one: cannot read its {name}."
        ) from error
    return require_known_format(description, FORMAT, f"The model in {folder}")


def class_name(kind: Any) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def resolve_class(name: str, base: type, folder: Path | None = None) -> Any:
    """The class that a description names. A file from elsewhere cannot have anything else called."""
    owner = f"The model in {folder}" if folder else "The model"
    try:
        kind = pkgutil.resolve_name(MOVED_CLASSES.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        raise WordLabError(f"{owner} needs the class {name}. Put it on PYTHONPATH.") from error
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise WordLabError(f"{owner} is a {name}, which is not a {base.__name__}.")
    return kind


def as_arguments(source: ModelSource) -> dict[str, Any]:
    """Plain values, from which `model_source` makes a model of the same shape."""
    backbone, description = source.backbone, source.description
    is_plain = backbone == Backbone(backbone.name)
    named = backbone.name if is_plain else {"class": class_name(type(backbone)), **asdict(backbone)}
    return {"backbone": named, "head": description["class"], **description["settings"]}


def model_source(
    backbone: Any, head: str | Callable[..., Any], settings: Mapping[str, Any], init_from: ModelSource | None
) -> ModelSource:
    """From a LightningModule's arguments."""
    from wordlab.models.text_model import TextModel

    if init_from and settings:
        raise WordLabError(f"With init_from, the saved model decides {min(settings)}. Leave it out.")
    if init_from:
        return init_from
    if isinstance(backbone, Mapping):
        fields = dict(backbone)
        backbone = resolve_class(fields.pop("class"), Backbone)(**fields)
    elif not isinstance(backbone, Backbone):
        backbone = Backbone(str(Path(backbone).expanduser() if isinstance(backbone, Path) else backbone))
    factory = resolve_class(head, TextModel) if isinstance(head, str) else head
    return FreshModel(partial(factory, **settings), backbone)


def _head_weights(model: TextModel[Any]) -> dict[str, Any]:
    return {name: weight for name, weight in model.state_dict().items() if not name.startswith("encoder.")}
