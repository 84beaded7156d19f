"""Exported models on the Hugging Face Hub, whose files anybody may have written."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from wordlab.core.atomic import read_json
from wordlab.core.imported import OWN_PACKAGES
from wordlab.errors import WordLabError
from wordlab.models.saving import DESCRIPTION, ENSEMBLE_DESCRIPTION

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_VOCABULARIES = ("tokenizer.json", "vocab.json", "features.json")  # in these, "/" and ".." are tokens


def is_hub_id(name: str | Path) -> bool:
    """OWNER/NAME. With a folder called OWNER here it is a path, so that a typing slip downloads nothing."""
    return isinstance(name, str) and bool(HUB_ID.fullmatch(name)) and not Path(name).parent.exists()


def is_exported(name: str | Path) -> bool:
    """Whether `name` is the hub id of a WordLab model. Of any other model, nothing is downloaded."""
    return is_hub_id(name) and any(_has_file(str(name), file) for file in (DESCRIPTION, ENSEMBLE_DESCRIPTION))


def download_model(name: str) -> Path:
    """Its folder in the hub's cache."""
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, ignore_patterns="*.py"))
        for file in folder.rglob("*.json"):
            _require_harmless(file, f"{name}'s {file.relative_to(folder)}")
    except (OSError, ValueError) as error:
        raise WordLabError(f"The hub model {name} cannot be downloaded, or is damaged: {error}") from error
    return folder


def outside_paths(file: Path) -> list[str]:
    """The texts in a model's JSON file that, taken as paths, lead out of its folder."""
    # Windows' rules know both kinds of slash.
    texts = () if file.name in _VOCABULARIES else _texts(read_json(file))
    return [
        text
        for text in texts
        if (path := PureWindowsPath(text)).root or ".." in path.parts or text.startswith("~/")
    ]


def _has_file(name: str, file: str) -> bool:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, file)
    except (OSError, ValueError):
        return False
    return True


def _require_harmless(file: Path, label: str) -> None:
    if paths := outside_paths(file):
        raise WordLabError(f"{label} names {paths[0]}, which is outside the model. WordLab will not open it.")
    if file.name in _VOCABULARIES or not isinstance(content := read_json(file), dict):
        return
    if keys := [key for key in content if "_implementation" in key]:  # it can name a kernel on the hub
        raise WordLabError(f"{label} sets {keys[0]}, which can load code. WordLab will not open it.")
    for name in _texts([content.get("class"), content.get("members")]):
        # Importing a module runs it, before anybody can look at what its class is.
        module, _, kind = name.partition(":")
        is_ours = module.partition(".")[0] in OWN_PACKAGES and kind.isidentifier()
        if not is_ours and kind not in getattr(sys.modules.get(module), "__dict__", ()):
            raise WordLabError(
                f"{label} needs the class {name}, and WordLab imports no code for a hub model. If you trust "
                "that code, download the model with `hf download --local-dir`, and give its folder."
            )


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for value in content.values() if isinstance(content, dict) else content:
            yield from _texts(value)
