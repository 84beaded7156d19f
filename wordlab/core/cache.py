"""Derived files, built once however many jobs ask for them at the same time."""

import logging
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from wordlab.core.atomic import atomic_path, read_json, remove, remove_unfinished, write_json
from wordlab.core.identity import Identity
from wordlab.core.inputs import json_hash, unchanged

log = logging.getLogger(__name__)

_CHECKSUMS = "checksums.json"
_NAME_LENGTH = 24

_runs: list[Path] = []  # the run that this process is working on, after those that wait for it


@dataclass(frozen=True)
class Entry:
    """One thing in the cache, and the notes that tell whether it may go."""

    path: Path

    @property
    def content(self) -> Path:
        return self.path / "content"

    @property
    def lock_file(self) -> Path:
        return self.path / "lock"

    @property
    def _notes(self) -> Path:
        return self.path / "used_by"

    def note_use(self) -> None:
        # Under the lock, so that a clean-up either sees the note or has already removed the entry.
        with suppress(OSError), FileLock(self.lock_file):  # a cache that may only be read still serves
            self._notes.mkdir(parents=True, exist_ok=True)
            os.utime(self._notes)
            for run in _runs:
                (self._notes / json_hash(str(run))[:16]).write_bytes(os.fsencode(run))

    def users(self) -> list[Path]:
        """The folders of the runs that have used it, in any output_dir."""
        return [Path(os.fsdecode(note.read_bytes())) for note in self._notes.glob("*")]

    def last_used(self) -> float:
        return max((path.stat().st_mtime for path in (self.content, self._notes) if path.exists()), default=0)


def entries() -> list[Entry]:
    """Only what `cached` has built. The folder may also hold downloads."""
    found = cache_folder().glob(f"*/{'[0-9a-f]' * _NAME_LENGTH}/content/{_CHECKSUMS}")
    return [Entry(file.parents[1]) for file in sorted(found)]


@contextmanager
def used_by(run: Path) -> Iterator[None]:
    """Within this, each entry that is asked for notes the run's folder."""
    _runs.append(run.resolve())
    try:
        yield
    finally:
        _runs.pop()


def cache_folder() -> Path:
    return Path(os.environ.get("WORDLAB_CACHE") or user_cache_path("wordlab") / "cache").expanduser()


def cached(kind: str, key: Any, build: Callable[[Path], object]) -> Path:
    """Return the folder for `key`, having `build` fill it first if it is missing or damaged.

    `key` is anything that an `Identity` takes, and must cover all that `build` reads. The entry also follows
    the code of `build` and of the classes in `key`.
    """
    identity = Identity(key, getattr(build, "func", build))
    entry = Entry(cache_folder() / kind / identity.digest[:_NAME_LENGTH])
    entry.note_use()
    if not is_whole(content := entry.content):
        entry.path.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.lock_file):
            if not is_whole(content):
                if content.exists():
                    log.warning("The cached files in %s are damaged, and are built again.", content)
                remove(content)
                remove_unfinished(entry.path)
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
