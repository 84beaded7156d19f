"""Files and folders that appear whole or not at all."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordlab.errors import WordLabError

_UNFINISHED = ".unfinished-"


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, and rename it to `target` on success.

    The path lies beside the target, since a rename is atomic only within one file system.
    """
    staged = target.with_name(f"{_UNFINISHED}{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield staged
        _flush(staged)
        staged.replace(target)
    except Exception as error:
        if is_disk_full(error):
            raise WordLabError(
                f"The disk is full, so {target} was not written. What was there before is intact: "
                "free some space and run the same command again."
            ) from error
        raise
    finally:
        remove(staged)


def new_folder(name: str | Path) -> Path:
    """A place to write a folder at without losing anything."""
    folder = Path(name).expanduser()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise WordLabError(f"{folder} already exists. Name a new or empty folder.")
    return folder


def is_disk_full(error: BaseException | None) -> bool:
    # torch and safetensors wrap the system's error in their own, so its text is all that they share.
    causes = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
    return error is not None and (
        any(cause in str(error) for cause in causes) or is_disk_full(error.__context__)
    )


def write_json(target: Path, content: Any) -> None:
    with atomic_path(target) as staged:
        staged.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(source: Path) -> Any:
    return json.loads(source.read_bytes())


def require_known_format(stored: dict[str, Any], newest: int, owner: str) -> dict[str, Any]:
    if stored["format"] > newest:
        raise WordLabError(f"{owner} was made by a later WordLab. Upgrade to open it.")
    return stored


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def remove_unfinished(folder: Path) -> None:
    """Delete what killed writers left below `folder`. The caller holds the folder's lock."""
    for path in list(folder.rglob(f"{_UNFINISHED}*")):
        remove(path)


def _flush(path: Path) -> None:
    # Without this, a crash of the node can leave the new name on an empty file.
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            _flush_file(file)


def _flush_file(file: Path) -> None:
    try:
        descriptor = os.open(file, os.O_RDWR)  # Windows flushes only what is open for writing
    except PermissionError:
        _flush_read_only(file)
        return
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _flush_read_only(file: Path) -> None:
    # It may be a hard link, so making it writable would also change the file of another run or user.
    with file.open("rb") as stream:
        try:
            os.fsync(stream.fileno())
        except OSError as error:
            if error.errno != errno.EBADF:  # Windows' refusal; any other means that data was lost
                raise
