"""A variant is what one set of settings gives, over seeds. Only runs of one variant are ever averaged."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from wordlab.core.inputs import json_hash
from wordlab.errors import WordLabError
from wordlab.report.average import Average, Measure, measured
from wordlab.report.runs import Run
from wordlab.runs.folder import Code
from wordlab.runs.migration import UNKNOWN_FILES
from wordlab.runs.old_code import conflicting_files, what_changed

Thing = TypeVar("Thing")
Paths = Collection[str]  # of settings, such as finetune.epochs; `members.*` is all that lie below members
_UNSET = object()


class Source(NamedTuple):
    """A run's stage, and the settings that decide it. Runs that share a stage give equal settings for it."""

    settings: dict[str, Any]
    run: Run
    stage: str
    code: Code  # that made the stage
    is_needed: bool = False  # the stage is a run of its own, which `run` needs and takes over

    @property
    def code_name(self) -> str:
        return json_hash(self.code)[:8]

    @property
    def status(self) -> str:
        # That a run failed, or is running, says nothing of each run that it needs.
        return "missing" if self.is_needed and not self.run.stages else self.run.status


@dataclass(frozen=True, eq=False)
class Variant:
    sources: list[Source]  # one for each seed
    names_its_code: bool = False  # another variant has its settings and one of its seeds

    @property
    def settings(self) -> dict[str, Any]:
        return self.sources[0].settings

    @property
    def labels(self) -> dict[str, Any]:
        return self.sources[0].run.labels

    @cached_property
    def flat(self) -> dict[str, Any]:
        """The settings by dotted paths, such as finetune.epochs."""
        code = {"code": self.sources[0].code_name} if self.names_its_code else {}
        return dict(_flatten(self.settings, "")) | code

    @cached_property
    def _parts(self) -> set[str]:
        """The paths that hold settings, from "" for the whole."""
        inner = {path[:at] for path in self.flat for at, mark in enumerate(path) if mark == "."}
        return {"", *inner, *(path for path, value in self.flat.items() if value == "{}")}

    def leaves_unset(self, path: str, other: "Variant") -> bool:
        """Whether it lacks this setting of `other`'s, though it has the same kind of part to hold it."""
        part = path.rpartition(".")[0]
        is_alike = self.flat.get(f"{part}.class") == other.flat.get(f"{part}.class")
        return part in self._parts and path not in self._parts and is_alike

    @property
    def has_users_class(self) -> bool:
        """Only a user's class has a source, and it may go by a built-in one's name."""
        return any(path.endswith(".source") for path in self.flat)

    def has(self, wanted: Mapping[str, Any]) -> bool:
        """Compares in order, so a class must come before its own settings.

        A path that leads nowhere is an error: a renamed setting must not just empty a table.
        """
        for path, value in wanted.items():
            if path not in self.flat and path not in self._parts:
                raise WordLabError(
                    f"The report needs the setting {path}, which {self.sources[0].run.folder.path} does not "
                    "record. If it was renamed, the report or wordlab/runs/migration.py must follow."
                )
            if self.flat.get(path, _UNSET) != value:
                return False
        return True

    def apart_from(self, *paths: str) -> Hashable:
        """Equal for variants that differ only in those settings."""
        return frozenset(pair for pair in self.flat.items() if not _is_among(pair[0], paths))

    def average(self, split: str, measure: Measure) -> Average:
        values, intervals, troubles = {}, [], {}
        for source in self.sources:
            run = source.run
            # A flagged run stays in the mean: leaving out the bad seeds would flatter it.
            if source.status != "complete":
                troubles[run.seed] = source.status
            if not run.stages:
                continue
            metrics = measured(run.stages[source.stage].get(split, {}))
            if metrics.get(measure.key) is None:
                troubles[run.seed] = "undefined" if measure.key in metrics else "not measured"
                continue
            values[run.seed] = measure.scale * metrics[measure.key]
            if measure.interval_key and metrics.get(measure.interval_key):
                intervals.append(metrics[measure.interval_key])
        ends = [measure.scale * fmean(end) for end in zip(*intervals, strict=True)]
        codes = {source.code_name for source in self.sources if source.run.seed in values}
        return Average(values, (ends[0], ends[1]) if ends else None, troubles, measure.digits, len(codes) > 1)


def own_settings(settings: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """A run's settings without its needs'. A part that is not `known` is one setting, and so shows whole."""
    return {
        key: json.dumps(value, sort_keys=True) if isinstance(value, dict) and key not in known else value
        for key, value in settings.items()
        if key != "needs"
    }


def gather(sources: Iterable[Source]) -> list[Variant]:
    """One variant for each set of settings, in which a seed counts once however many runs share its stage.

    Where different code has run one seed, each code's runs are a variant, and the newest results come first.
    """
    variants = []
    for alike in grouped(sources, lambda source: json.dumps(source.settings, sort_keys=True)):
        by_code = [_by_seed(same) for same in grouped(alike, lambda source: source.code_name)]
        main, *others = sorted(by_code, key=lambda seeds: _recency(seeds.values()), reverse=True)
        apart = []
        for seeds in others:
            if seeds.keys().isdisjoint(main):
                main |= seeds
            else:
                apart.append(Variant(list(seeds.values()), names_its_code=True))
        variants += [Variant(list(main.values())), *apart]
    return variants


def _recency(sources: Iterable[Source]) -> tuple[bool, float]:
    return max((bool(source.run.stages), source.run.created) for source in sources)


def _by_seed(sources: Iterable[Source]) -> dict[int, Source]:
    def preference(source: Source) -> tuple[bool, bool, int]:
        # A result if there is one, from the run that has the least else in it.
        return not source.run.stages, source.is_needed, len(source.run.stages)

    return {
        same[0].run.seed: min(same, key=preference) for same in grouped(sources, lambda one: one.run.seed)
    }


def average_of(variant: Variant | None, split: str, measure: Measure) -> Average:
    return variant.average(split, measure) if variant else Average()


def final_splits(variants: Iterable[Variant]) -> list[str]:
    """What variants with the same data were tested on, as far as any run has got."""
    runs = (source.run for variant in variants for source in variant.sources)
    return next((run.final_splits for run in runs if run.stages), ["test"])


def grouped(things: Iterable[Thing], key: Callable[[Thing], Hashable]) -> list[list[Thing]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return list(groups.values())


class Differences:
    """How the variants of a table differ, apart from the settings that it has columns for."""

    def __init__(
        self, variants: Sequence[Variant], shown: Paths, prefix: str = "", implied: Paths = ()
    ) -> None:
        """`shown` are those settings, and `prefix` is left off the others' paths.

        `implied` are the settings that one has or lacks for a reason which the table shows.
        """
        self._prefix = prefix
        owners = {path: one for one in variants for path in one.flat if not _is_among(path, shown)}
        owners.pop("code", None)
        self._other_code = _other_code(variants)
        self._usual: dict[str, Any] = {}
        for path, owner in owners.items():
            can_lack = not _is_among(path, implied)
            peers = [
                one for one in variants if path in one.flat or (can_lack and one.leaves_unset(path, owner))
            ]
            values = Counter(variant.flat.get(path, _UNSET) for variant in peers)
            if len(values) > 1:
                self._usual[path] = _UNSET if _UNSET in values else values.most_common(1)[0][0]

    def of(self, variant: Variant | None) -> str | None:
        own = variant.flat if variant else {}
        unusual = {path: own[path] for path, usual in self._usual.items() if own.get(path, usual) != usual}
        # A user's class, the only kind with a source, may go by a built-in one's name.
        for path in own:
            if path.endswith(".class") and (source := path.removesuffix("class") + "source") in own:
                unusual |= {path: own[path], source: own[source]}
        code = self._other_code.get(variant) if variant else None
        return ", ".join(filter(None, [self._text(unusual), code])) or None

    @property
    def notes(self) -> list[str]:
        usual = {path: value for path, value in self._usual.items() if value is not _UNSET}
        notes = [f"Unless a row says otherwise: {self._text(usual)}."] if usual else []
        if self._other_code:
            notes.append("A row says so if its code differs from that of a more recently trained row.")
        return notes

    def _text(self, settings: Mapping[str, Any]) -> str:
        text = ", ".join(
            f"{path.removeprefix(self._prefix)}={json.dumps(value, ensure_ascii=False)}"
            for path, value in settings.items()
        )
        # Eight digits of a file's hash are enough to tell it from another.
        return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{56}\b", r"\1", re.sub(r'\\?"', "", text))


def _other_code(variants: Sequence[Variant]) -> dict[Variant, str]:
    """For each variant whose code conflicts with a newer one's, the files and a run to look it up by."""
    remarks: dict[Variant, str] = {}
    newer: dict[str, Code] = {}
    by_age = sorted(variants, key=lambda variant: _recency(variant.sources), reverse=True)
    for variant in sorted(by_age, key=lambda variant: UNKNOWN_FILES in variant.sources[0].code["files"]):
        source = variant.sources[0]
        files = next(filter(None, (conflicting_files(source.code, code) for code in newer.values())), None)
        if files or variant.names_its_code:
            cause = what_changed(files) if files else "other code"
            remarks[variant] = f"made with {cause} (run {source.run.name.rpartition('-')[2]})"
        newer.setdefault(source.code_name, source.code)
    return remarks


def _is_among(path: str, paths: Paths) -> bool:
    return any(path.startswith(one[:-1]) if one.endswith(".*") else path == one for one in paths)


def _flatten(settings: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(settings, dict):
        for key, value in settings.items():
            yield from _flatten(value, f"{path}.{key}" if path else key)
        if settings:
            return
    # A list is one setting, so that one more corpus file is a difference like any other.
    yield path, json.dumps(settings, sort_keys=True) if isinstance(settings, list | dict) else settings
