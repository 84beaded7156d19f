"""The code that some classes and functions can reach, as a hash for each file.

Of WordLab's files, only the definitions that are reached count. Of a user's, everything does.
"""

import functools
import importlib.util
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from wordlab.core.imported import OWN_PACKAGES, source_of
from wordlab.core.inputs import json_hash
from wordlab.core.source import EFFECTS, Definition, definitions
from wordlab.errors import WordLabError

_LIBRARIES = ("builtins", "abc", "typing", "collections", "torch", "pytorch_lightning", "transformers")
# These name, store, fetch, show, stop and refuse things, and have no say in a result.
_PLUMBING = {
    "wordlab.errors",
    *(f"wordlab.core.{name}" for name in ("atomic", "cache", "checks", "code", "identity", "inputs")),
    *(f"wordlab.core.{name}" for name in ("ranks", "signals")),
    *(f"wordlab.io.{name}" for name in ("command", "datasets", "download", "nltk_data")),
    *(f"wordlab.models.{name}" for name in ("hub", "load_errors", "migration", "rehearsal", "suitability")),
    *(f"wordlab.training.callbacks.{name}" for name in ("progress", "resuming")),
    *(f"wordlab.runs.{name}" for name in ("folder", "job", "migration")),
}

Place = tuple[str, str]  # a module, and a top-level name in it or "*" for all


class CodeWithoutFile(WordLabError):
    pass


class _Module(NamedTuple):
    label: str  # its file, from the folder that it is imported from
    source: bytes
    package: str | None


def is_outside(code: Any) -> bool:
    """Whether a class or function is the user's."""
    return code.__module__.partition(".")[0] not in OWN_PACKAGES + _LIBRARIES


def places_of(code: Any) -> set[Place]:
    """Where a function, or a class and its bases, are defined."""
    return {
        (base.__module__, base.__qualname__.partition(".")[0])
        for base in getattr(code, "__mro__", [code])
        if is_outside(base) or _is_own(base.__module__)
    }


def file_hashes(places: Iterable[Place]) -> dict[str, str]:
    """For each file, `WAYS_IN:CONTENT`: a hash of the names that lead into it, and one of what they reach."""
    ways_in: dict[str, set[str]] = defaultdict(set)
    reached: dict[str, dict[str, str]] = defaultdict(dict)
    seen, waiting = set(), [(place, True) for place in places]
    modules = functools.cache(_module)
    while waiting:
        place, is_way_in = waiting.pop()
        if place[0] in _PLUMBING or not (module := modules(place[0])):
            continue
        if is_way_in:
            ways_in[module.label].add(place[1])
        if place in seen:
            continue
        seen.add(place)
        for name, definition in _meant_by(place, module).items():
            reached[module.label][name] = definition.digest
            own = definitions(module.source, module.package).keys() & (definition.names | {EFFECTS})
            waiting += [((place[0], used), False) for used in own]
            waiting += [(found, True) for imported in definition.imports for found in _followed(*imported)]
    return {
        label: f"{json_hash(sorted(ways_in[label]))[:6]}:{json_hash(own)[:16]}"
        for label, own in sorted(reached.items())
    }


def _meant_by(place: Place, module: _Module) -> dict[str, Definition]:
    every, name = definitions(module.source, module.package), place[1]
    return {name: every[name]} if _is_own(place[0]) and name in every else every


def _followed(module: str, name: str) -> Iterator[Place]:
    """An import leads on into WordLab and the user's files, and not into an installed library."""
    if _is_own(module):
        yield (f"{module}.{name}", "*") if _file_of(f"{module}.{name}") else (module, name)
        return
    parts = [*module.split("."), name]
    for depth in range(1, len(parts) + 1):
        file = _file_of(dotted := ".".join(parts[:depth]))
        if not file or parts[0] in _LIBRARIES or (depth == 1 and _is_installed(file)):
            return
        yield dotted, "*"


@functools.cache
def _is_installed(file: Path) -> bool:
    # `pip install --target` leaves its records beside the packages too.
    beside_records = any(any(folder.glob("*.dist-info")) for folder in file.parents[:2])
    return beside_records or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _is_own(module: str) -> bool:
    return module.partition(".")[0] in OWN_PACKAGES


def _module(name: str) -> _Module | None:
    file = getattr(sys.modules[name], "__file__", None) if name in sys.modules else _file_of(name)
    if not file and name == "__main__":
        raise CodeWithoutFile(
            "A class that is defined in a notebook or at a prompt has no file, so runs could not follow its "
            "code. Put it in a .py file, and import it."
        )
    if not file or (file := Path(file)).suffix != ".py":
        return None
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    return _Module("/".join([*filter(None, package.split(".")), file.name]), source_of(file), package)


def _file_of(name: str) -> Path | None:
    """Found without importing anything."""
    top, *below = name.split(".")
    if top in (*sys.stdlib_module_names, "__main__") or not (spec := importlib.util.find_spec(top)):
        return None
    if not below:
        return Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
    for folder in spec.submodule_search_locations or ():
        place = Path(folder, *below)
        for file in (place / "__init__.py", place.with_suffix(".py"), place):
            # By the listing, since some file systems would take the class Backbone for backbone.py.
            if file.exists() and below[-1] in (sibling.stem for sibling in place.parent.iterdir()):
                return file
    return None
