"""The space that folders take. Runs share models by hard links, and such a file counts once."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm


def space_taken(folders: Iterable[Path]) -> int:
    return sum({(file.st_dev, file.st_ino): file.st_size for file in _files(folders)}.values())


def space_freed(folders: Iterable[Path]) -> int:
    """By removing them all. A file that has another name elsewhere stays on the disk."""
    links = Counter((file.st_dev, file.st_ino, file.st_nlink, file.st_size) for file in _files(folders))
    return sum(size for (_, _, names, size), count in links.items() if count >= names)


def last_written(folder: Path) -> float:
    return max((file.st_mtime for file in _files([folder])), default=0)


def size_text(size: int) -> str:
    return tqdm.format_sizeof(size, suffix="B") if size >= 1000 else f"{size}B"


def _files(folders: Iterable[Path]) -> Iterator[os.stat_result]:
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):  # a running job has just replaced it
                    yield os.lstat(f"{parent}/{name}")
