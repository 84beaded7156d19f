"""A trial of saving and loading, for models made from a user's classes."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordlab.core.code import is_outside
from wordlab.errors import WordLabError
from wordlab.models.packing import pack
from wordlab.models.saving import ModelSource, SavedModel, save_model
from wordlab.models.text_model import TextModel

_PROBE = "Zoë's 2 Cats ___ here."


def rehearse_saving(source: ModelSource) -> None:
    """Refuse, before any training, a user's model that would not come back from its folder as it was."""
    if isinstance(source, SavedModel) or not any(
        map(is_outside, (source.factory.func, type(source.backbone)))
    ):
        return
    with torch.random.fork_rng(devices=[]), torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        model = source.load()
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight), alpha=0.01)  # in place of training
        try:
            save_model(model, Path(scratch, "model"))
            lost = _difference(model, SavedModel(Path(scratch, "model")).load())
        except (WordLabError, RuntimeError) as error:
            lost = str(error).splitlines()[0].replace(str(Path(scratch, "model")), "the copy").rstrip(".")
    if lost:
        raise WordLabError(
            f"{type(model).__name__} on {type(source.backbone).__name__} is not the same once it is saved "
            f"and loaded: {lost}. A backbone class may change the weights, together with the config. "
            "Freezing, hooks and new layers belong in a head, with the new layers outside its encoder."
        )


def _difference(model: TextModel[Any], copy: TextModel[Any]) -> str | None:
    before, after = _traits(model), _traits(copy)
    if changed := [name for name in before if before[name] != after[name]]:
        return f"its {changed[0]} change"
    probe = pack([np.array(before["tokens"], dtype=np.int32)])
    same = model.eval().encoder(probe).allclose(copy.eval().encoder(probe), atol=1e-3)
    return None if same else "its outputs change"


def _traits(model: TextModel[Any]) -> dict[str, Any]:
    return {
        "layers": repr(model),
        "hooks": [
            (len(part._forward_pre_hooks), len(part._forward_hooks), "forward" in vars(part))
            for part in model.modules()
        ],
        "frozen weights": [name for name, weight in model.named_parameters() if not weight.requires_grad],
        "weights": {name: hash(weight.numpy().tobytes()) for name, weight in model.state_dict().items()},
        "tokens": model.tokenizer.ids([_PROBE])[0],
    }
