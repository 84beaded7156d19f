"""What each Python file held when this process imported it, however it has been edited since."""

import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")

_sources: dict[str, bytes] = {}


def source_of(file: Path) -> bytes:
    """A file that has not been imported yet is taken as it is now."""
    return _sources[str(file)] if str(file) in _sources else file.read_bytes()


def _remember(file: Any) -> None:
    # Installed packages are not edited, and reading them all again would slow every start.
    is_source = isinstance(file, str) and file.endswith(".py")
    if is_source and not (file.startswith(_STANDARD_LIBRARY) or "-packages" in file):
        with suppress(OSError):
            _sources[file] = Path(file).read_bytes()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" and getattr(arguments[0], "co_name", None) == "<module>":
        _remember(arguments[0].co_filename)


sys.addaudithook(_on_event)
for _module in list(sys.modules.values()):
    # Not getattr, which would wake a lazy module.
    _remember(getattr(_module, "__dict__", {}).get("__file__"))
