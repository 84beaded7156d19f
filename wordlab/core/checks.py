"""Rules for settings, declared in their annotations: `epochs: Count`, `keep: Annotated[str, one_of(...)]`."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin

from wordlab.errors import WordLabError


@dataclass(frozen=True)
class Rule:
    wording: str  # completes "NAME must be"
    holds: Callable[[Any], bool]

    def require(self, name: str, value: Any) -> None:
        if not self.holds(value):
            raise WordLabError(f"{name} must be {self.wording}, not {value}.")


def whole(least: int) -> Rule:
    return Rule(f"a whole number from {least}", lambda value: _is_number(value, int) and value >= least)


def number(wording: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(
        f"a number {wording}".strip(),
        lambda value: _is_number(value) and math.isfinite(value) and holds(value),
    )


def one_of(*choices: str) -> Rule:
    return Rule(f"{', '.join(choices[:-1])} or {choices[-1]}", lambda value: value in choices)


Whole = Annotated[int, whole(0)]
Count = Annotated[int, whole(1)]
MaxLength = Annotated[int, whole(3)]  # in tokens, two of which frame the text
Number = Annotated[float, number("", lambda value: True)]
Positive = Annotated[float, number("above 0", lambda value: value > 0)]
NotNegative = Annotated[float, number("from 0", lambda value: value >= 0)]
Share = Annotated[float, number("from 0 to below 1", lambda value: 0 <= value < 1)]
Flag = Annotated[bool, Rule("true or false", lambda value: isinstance(value, bool))]


def check_settings(taker: Callable[..., Any], values: Mapping[str, Any]) -> None:
    """Hold `values` to the rules on the arguments of a class or function.

    A text after a rule is the name that users know the setting by.
    """
    for name, argument in inspect.signature(taker).parameters.items():
        hint = argument.annotation
        if name not in values or (values[name] is None and type(None) in get_args(hint)):
            continue
        for kind in (hint, *get_args(hint)):
            match get_args(kind) if get_origin(kind) is Annotated else ():
                case _, Rule() as rule, *known_as:
                    rule.require((*known_as, name)[0], values[name])


class Checked:
    """A base for dataclasses with rules. Their files cannot postpone annotations, which hides the rules."""

    def __post_init__(self) -> None:
        check_settings(type(self), vars(self))


def _is_number(value: Any, kind: Any = int | float) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
