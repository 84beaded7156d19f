"""Input files by their content, and a guard that what is read is what was hashed."""

import functools
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from wordlab.errors import WordLabError


class Input(NamedTuple):
    """A file, or a folder's visible files, as they were when something was named after them."""

    sha256: str
    files: tuple[tuple[Path, str], ...]

    @classmethod
    def at(cls, path: Path) -> "Input":
        if not path.is_dir():
            return cls(sha256 := _file_hash(path), ((path.absolute(), sha256),))
        names = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
        hashes = {name: _file_hash(path / name) for name in names if "/." not in f"/{name.as_posix()}"}
        listing = {str(name): {"sha256": sha256} for name, sha256 in hashes.items()}
        return cls(json_hash(listing), tuple((path.absolute() / name, sha) for name, sha in hashes.items()))


def json_hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


class _Guard:
    def __init__(self, inputs: Iterable[Input]) -> None:
        self.error: WordLabError | None = None
        self._is_checking = False
        self._inputs: dict[str, set[Input]] = {}
        for one in inputs:
            for file, _ in one.files:
                for spelling in (os.path.normpath(file), os.path.realpath(file)):
                    self._inputs.setdefault(spelling, set()).add(one)

    def check(self, path: str) -> None:
        """All of a folder is checked, since compiled code may go on to open its other files unseen."""
        if self._is_checking or path not in self._inputs:
            return
        self._is_checking = True  # hashing opens the file too
        try:
            for file, sha256 in (pair for one in self._inputs[path] for pair in one.files):
                if _file_hash(file) != sha256:
                    self.error = WordLabError(
                        f"{file} changed after this command began and before it was read, so the result "
                        "would be stored under the wrong name. Run the command again."
                    )
                    raise self.error
        finally:
            self._is_checking = False


_guards: list[_Guard] = []


@contextmanager
def unchanged(inputs: Iterable[Input]) -> Iterator[None]:
    """Within this, opening an input that has changed is an error. Once read, it is free to change."""
    _watch_opens()
    _guards.append(guard := _Guard(inputs))
    try:
        yield
        require_unchanged()
    except Exception:
        require_unchanged()
        raise
    finally:
        _guards.remove(guard)


def require_unchanged() -> None:
    """Raise the error again, since the reader that met it may have caught or reworded it."""
    for guard in _guards:
        if guard.error:
            raise guard.error from None


@functools.cache
def _watch_opens() -> None:
    # An audit hook also sees the files that transformers and a user's class open.
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _guards:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & os.O_WRONLY:
                _check(os.fsdecode(path))

    sys.addaudithook(hook)


def _check(path: str | Path) -> None:
    for guard in _guards:
        guard.check(os.path.abspath(path))  # noqa: PTH100 (resolving would ask the disk at every open)


def _file_hash(path: Path) -> str:
    _check(path)
    try:
        status = path.stat()
        return _stored_hash(path.resolve(), status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    except OSError as error:
        raise WordLabError(f"Cannot read {path}: {error.strerror}.") from error


@functools.cache
def _stored_hash(path: Path, *status: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
