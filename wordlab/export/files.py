"""An export's files: copies that anybody can read, and that name nothing on this machine."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordlab.core.atomic import atomic_path, new_folder, read_json, write_json
from wordlab.errors import WordLabError
from wordlab.models.hub import outside_paths

CARD = "README.md"
_WHERE_LOADED = ("name_or_path", "_file", "is_local", "local_files_only")  # endings of transformers' keys


@contextmanager
def export_folder(output: str | Path, source: Path) -> Iterator[Path]:
    """Yield a path to write an export of `source` at. It becomes `output` once it is whole."""
    folder = new_folder(output).resolve()
    if folder.is_relative_to(source.resolve()):
        raise WordLabError(f"{output} is inside the model's own folder. Name a folder elsewhere.")
    with atomic_path(folder) as staged:
        yield staged
        for file in staged.rglob("*.json"):
            _drop_paths(file)
        for file in staged.rglob("*.safetensors"):  # they are written for their owner alone
            shutil.copymode(staged / CARD, file)


def copy_model(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".*", CARD))


def _drop_paths(file: Path) -> None:
    if file.name.endswith("config.json"):
        write_json(
            file, {key: one for key, one in read_json(file).items() if not key.endswith(_WHERE_LOADED)}
        )
    if paths := outside_paths(file):
        raise WordLabError(
            f"The model's {file.name} names {paths[0]}, which another machine will not have. "
            "Keep what that file holds among the model's weights, or give its path from the current folder."
        )
