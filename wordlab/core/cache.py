"""Derived files, built once however many jobs ask for them at the same time."""

import logging
import os
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from wordlab.core.atomic import atomic_path, read_json, remove, remove_unfinished, write_json
from wordlab.core.identity import Identity
from wordlab.core.inputs import unchanged

log = logging.getLogger(__name__)

_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    return Path(os.environ.get("WORDLAB_CACHE") or user_cache_path("wordlab") / "cache").expanduser()


def cached(kind: str, key: Any, build: Callable[[Path], object]) -> Path:
    """Return the folder for `key`, having `build` fill it first if it is missing or damaged.

    `key` is anything that an `Identity` takes, and must cover all that `build` reads. The entry also follows
    the code of `build` and of the classes in `key`.
    """
    identity = Identity(key, getattr(build, "func", build))
    entry = cache_folder() / kind / identity.digest[:24]
    content = entry / "content"
    if not is_whole(content):
        entry.mkdir(parents=True, exist_ok=True)
        with FileLock(entry / "lock"):
            if not is_whole(content):
                if content.exists():
                    log.warning("The cached files in %s are damaged, and are built again.", content)
                remove(content)
                remove_unfinished(entry)
                with atomic_path(content) as staged, unchanged(identity.inputs):
                    staged.mkdir()
                    build(staged)
                    write_json(staged / _CHECKSUMS, _checksums(staged))
    return content


def is_whole(content: Path) -> bool:
    """Whether an entry's folder holds just what was built."""
    try:
        return bool(read_json(content / _CHECKSUMS) == _checksums(content))
    except (OSError, ValueError):
        return False


def _checksums(content: Path) -> dict[str, list[int]]:
    files = {file: file.stat() for file in content.rglob("*") if file.is_file() and file.name != _CHECKSUMS}
    return {
        file.relative_to(content).as_posix(): _checksum(
            file, status.st_ino, status.st_size, status.st_ctime_ns
        )
        for file, status in files.items()
    }


@cache
def _checksum(file: Path, *status: int) -> list[int]:
    # A CRC is enough against damage, and keeps up with a disk.
    size = crc = 0
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, 2**20), b""):
            size, crc = size + len(block), zlib.crc32(block, crc)
    return [size, crc]
