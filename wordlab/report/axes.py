"""Choosing runs by their settings, and finding the settings that tell runs apart."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from wordlab.errors import WordLabError
from wordlab.report.runs import Run, Runs
from wordlab.report.variants import Source, Variant, gather, grouped
from wordlab.runs.request import Flat, Value, as_text

ABSENT = "-"  # shown for a setting that does not apply to a run
# Keys are added to these with +, so that a run without one has other settings than a run with it.
_OPEN_SECTIONS = ("trainer.", "callbacks.", "module.")


@dataclass(frozen=True, eq=False)
class Trial:
    """A run, and its settings by config key."""

    run: Run
    settings: Flat

    def text(self, key: str) -> str:
        return as_text(self.settings[key]) if key in self.settings else ABSENT


def trials(runs: Runs, parts: bool = False) -> list[Trial]:
    """The runs that commands asked for, and with `parts` also those that they only needed."""
    found = []
    for seeds in grouped(runs.counted, lambda run: run.variant):
        chosen = [run for run in seeds if parts or not run.configured.is_part]
        # A seed that a command added without the user's own keys still belongs with the others.
        known = {key: value for run in chosen for key, value in run.configured.values.items()}
        found += [Trial(run, known | run.configured.values) for run in chosen]
    return found


def variants_of(found: Sequence[Trial]) -> dict[Variant, Trial]:
    """The groups that may be averaged, each with one of its trials to speak for it."""
    by_run = {one.run.folder: one for one in found}
    sources = (
        Source({"variant": run.variant}, run, run.last_stage if run.stages else "", run.code)
        for run in (one.run for one in found)
    )
    return {variant: by_run[variant.sources[0].run.folder] for variant in gather(sources)}


def select(found: Sequence[Trial], wanted: str) -> list[Trial]:
    """Those with all the settings in a text such as `augment=pos,augment.size=400`."""
    chosen = list(found)
    for condition in re.split(r"[,\s]+(?=[^\s,=]+=)", wanted.strip()):
        key, equals, value = condition.lstrip("+").partition("=")
        if not equals:
            raise WordLabError(f"Expected KEY=VALUE, as in augment=pos, and not {condition}.")
        require_known(key, {name for one in found for name in one.settings}, "setting")
        values = sorted({one.text(key) for one in chosen})
        chosen = [one for one in chosen if _is_same(one.text(key), value)]
        if not chosen:
            raise WordLabError(f"No run has {wanted}. Here {key} is {' or '.join(values)}.")
    return chosen


def require_known(name: str, known: Collection[str], kind: str) -> None:
    if name in known:
        return

    def likeness(other: str) -> tuple[bool, float]:
        last = re.split("[./]", other)[-1]
        initials = "".join(word[:1] for word in last.split("_"))
        return re.split("[./]", name)[-1] in (last, initials), SequenceMatcher(None, name, other).ratio()

    hint = f" Did you mean {max(sorted(known), key=likeness)}?" if known else ""
    raise WordLabError(f"No run here has a {kind} called {name}.{hint}")


def differing(found: Sequence[Trial], beside: Collection[str] = ()) -> list[str]:
    """The keys with several values among the runs that have them, apart from the seed and those `beside`.

    A key that only repeats another is left out, as backbone.name repeats backbone.
    """
    values: dict[str, set[Value]] = defaultdict(set)
    for one in found:
        for key, value in one.settings.items():
            values[key].add(value)
    keys = [
        key
        for key, seen in values.items()
        if len(seen) > 1 or (key.startswith(_OPEN_SECTIONS) and any(key not in one.settings for one in found))
    ]

    def repeats(key: str, other: str) -> bool:
        is_kin = key.endswith((f".{other}", f".{other}.name")) or key == f"{other}.name"
        if not is_kin:
            return False
        pairs = {(one.text(other), one.text(key)) for one in found if key in one.settings}
        return len(pairs) == len(dict(pairs)) and ABSENT not in dict(pairs)

    return [
        key for key in keys if key not in ("seed", *beside) and not any(repeats(key, one) for one in keys)
    ]


def separating(groups: Iterable[Sequence[Trial]]) -> list[str]:
    """A few keys that tell apart the trials within each group, as far as any can."""
    mixed, chosen = [group for group in groups if len(group) > 1], []
    while mixed:
        keys = {key: None for group in mixed for one in group for key in one.settings if key != "seed"}
        counts = {key: sum(len({one.text(key) for one in group}) for group in mixed) for key in keys}
        # Of keys that do as well, the shortest is the likeliest to be the one that was typed.
        best = max(keys, key=lambda key: (counts[key], -key.count(".")))
        if counts[best] == len(mixed):
            break
        chosen.append(best)
        split = (part for group in mixed for part in grouped(group, lambda one: one.text(best)))  # noqa: B023
        mixed = [part for part in split if len(part) > 1]
    return chosen


def in_order(text: str) -> tuple[int, float, tuple[int | str, ...]]:
    """A key for sorting: numbers by size, and row2 before row10."""
    with suppress(ValueError):
        return 1, float(text), ()
    pieces = re.split(r"(\d+)", text)
    return 0 if text == ABSENT else 2, 0, tuple(int(one) if at % 2 else one for at, one in enumerate(pieces))


def _is_same(text: str, typed: str) -> bool:
    with suppress(ValueError):
        return float(text) == float(typed)
    return text == typed
