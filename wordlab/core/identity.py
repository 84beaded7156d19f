"""What a result depends on: its settings, its input files and its code. Runs and caches are named by it."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wordlab.core.code import Place, file_hashes, is_outside, places_of
from wordlab.core.inputs import Input, json_hash
from wordlab.errors import WordLabError

_ANY_ARGUMENTS = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)


class Identity:
    """A thing as it is now. Its `settings` are plain JSON:

    - A `Path` stands for its content, so moving a file changes nothing and editing it does.
    - An object with an `identity()` method stands for its class and what that returns.
    - A dataclass stands for its class and fields, without those marked `compare=False`.
    - A text among the settings of a user's class also stands for the file that it names.

    Its `code` is all that those classes can reach, and all that the classes or functions in `also` can.
    """

    def __init__(self, thing: Any, *also: Any) -> None:
        self.inputs: set[Input] = set()
        self._places: set[Place] = {place for code in also for place in places_of(code)}
        self.settings = self._describe(thing)

    @functools.cached_property
    def code(self) -> dict[str, str]:
        return file_hashes(self._places)

    def require_same_code(self) -> None:
        """A rank that was started later has imported the files anew."""
        if changed := sorted(dict(self.code.items() ^ file_hashes(self._places).items())):
            raise WordLabError(
                f"{changed[0]} changed while this command was starting. Run the command again."
            )

    @property
    def digest(self) -> str:
        return json_hash([self.settings, self.code])

    def _describe(self, thing: Any) -> Any:
        if thing is None or isinstance(thing, bool | int | str):
            return thing
        if isinstance(thing, float):
            return int(thing) if thing.is_integer() else thing
        if isinstance(thing, Identity):
            self.inputs |= thing.inputs
            self._places |= thing._places
            return thing.settings
        if isinstance(thing, Input):
            self.inputs.add(thing)
            return thing.sha256
        if isinstance(thing, Path):
            return {"sha256": self._describe(Input.at(thing))}
        if isinstance(thing, Mapping):
            return {str(key): self._describe(value) for key, value in thing.items()}
        if isinstance(thing, list | tuple):
            return [self._describe(value) for value in thing]
        if isinstance(thing, set | frozenset):
            return sorted((self._describe(value) for value in thing), key=repr)
        if isinstance(thing, functools.partial):
            return self._describe_code(thing.func, bound_settings(thing))
        if isinstance(thing, type) or inspect.isfunction(thing):
            return self._describe_code(thing, {})
        settings = thing.identity() if hasattr(thing, "identity") else settings_of(thing)
        return self._describe_code(type(thing), settings)

    def _describe_code(self, code: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
        self._places |= places_of(code)
        described = self._describe(settings)
        if not is_outside(code):
            return {"class": code.__qualname__, **described}
        # A user raises `version` for a change that cannot be seen, such as one in an installed library.
        own = {"class": code.__qualname__, "source": "user", "version": getattr(code, "version", 1)}
        return own | self._with_files(described)

    def _with_files(self, value: Any) -> Any:
        """YAML has no type for paths, so a user's class gets them as text."""
        if isinstance(value, dict):
            return value if "class" in value else {key: self._with_files(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self._with_files(one) for one in value]
        # Unlike Path's methods, these take any text.
        if isinstance(value, str) and os.path.isfile(file := os.path.expanduser(value)):  # noqa: PTH111, PTH113
            return {"text": value, **self._describe(Path(file))}
        return value


def bound_settings(factory: functools.partial[Any]) -> dict[str, Any]:
    """The keyword arguments of `factory`, with the defaults of those that were not given."""
    try:
        arguments = inspect.signature(factory.func).bind_partial(**factory.keywords)
    except TypeError as error:
        raise WordLabError(f"{factory.func.__name__} {error}.") from error
    arguments.apply_defaults()
    kinds = arguments.signature.parameters
    named = {
        name: value for name, value in arguments.arguments.items() if kinds[name].kind not in _ANY_ARGUMENTS
    }
    return named | factory.keywords


def settings_of(thing: Any) -> dict[str, Any]:
    """A dataclass's fields or an object's public attributes, and the arguments of a user's own `__init__`."""
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    settings = {field.name: getattr(thing, field.name) for field in fields if field.compare}
    if is_outside(type(thing)):
        arguments = inspect.signature(type(thing)).parameters.values()
        named = {argument.name for argument in arguments if argument.kind not in _ANY_ARGUMENTS}
        settings |= {
            name: _argument(thing, name) for name in sorted(named - {field.name for field in fields})
        }
        if len(named) == len(arguments):
            return settings
    if not fields:
        settings |= {name: value for name, value in vars(thing).items() if not name.startswith("_")}
    return settings


def _argument(thing: Any, name: str) -> Any:
    for attribute in (name, f"_{name}"):
        if hasattr(thing, attribute):
            return getattr(thing, attribute)
    raise WordLabError(
        f"{type(thing).__name__} must keep its setting {name} as self.{name}, "
        "or runs that differ in it cannot be told apart."
    )
