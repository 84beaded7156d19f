"""What each Python file held when this process imported it, however it has been edited since."""

import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

OWN_PACKAGES = ("wordlab", "toeic", "lcp")

_OWN_FOLDERS = tuple(str(Path(__file__).parents[2] / package) for package in OWN_PACKAGES)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")

_sources: dict[str, bytes] = {}


def source_of(file: Path) -> bytes:
    """A file that has not been imported yet is taken as it is now."""
    return _sources[str(file)] if str(file) in _sources else file.read_bytes()


def _remember(file: Any) -> None:
    if not (isinstance(file, str) and file.endswith(".py")):
        return
    # Other libraries are not followed, and reading them all again would slow every start.
    if file.startswith(_OWN_FOLDERS) or not (file.startswith(_STANDARD_LIBRARY) or "-packages" in file):
        with suppress(OSError):
            _sources[file] = Path(file).read_bytes()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" and getattr(arguments[0], "co_name", None) == "<module>":
        _remember(arguments[0].co_filename)


sys.addaudithook(_on_event)
for _module in list(sys.modules.values()):
    # Not getattr, which would wake a lazy module.
    _remember(getattr(_module, "__dict__", {}).get("__file__"))
