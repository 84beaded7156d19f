"""What may be removed with no result lost, and removing it while other jobs run."""

import os
import time
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from wordlab.core import cache
from wordlab.core.atomic import remove
from wordlab.errors import WordLabError
from wordlab.runs.disk import last_written
from wordlab.runs.folder import DEBUG, RunFolder, State, find_runs
from wordlab.runs.request import read_request

_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Removal:
    path: Path
    what: str
    lock_file: Path  # that a job holds while it uses the path
    still_holds: Callable[[], bool]  # the reason for removing it, asked again under the lock

    def carry_out(self) -> bool:
        """False if a job has taken it up since the plan was made."""
        try:
            with FileLock(self.lock_file, blocking=False):
                if not self.still_holds():
                    return False
                # By way of another name, so that a job which starts now finds all of it or none.
                remove(self.path.rename(self.path.with_name(f".removed-{uuid.uuid4().hex[:12]}")))
                return True
        except Timeout:
            return False


@dataclass(frozen=True)
class Plan:
    removals: list[Removal]
    kept: dict[Path, str]  # what is of a kind that was named and stays all the same, with the reason


def plan_cleanup(root: Path, kinds: Collection[str], days: float) -> Plan:
    """Checkpoints and cache entries are old after `days`."""
    old = time.time() - days * _DAY
    runs = find_runs(root)
    debugging = [run for folder in sorted(root.rglob(DEBUG)) for run in find_runs(folder)]
    candidates: dict[RunFolder, Removal] = {}
    kept: dict[Path, str] = {}
    for run in runs if "failed" in kinds else ():
        if _has_failed(run) and _can_resume(run, old):
            kept[run.latest.path] = f"it can resume from a checkpoint of the last {days:g} days"
        elif _has_failed(run):
            what = "failed run" if run.latest == run else "failed redo, beside a result that stays"
            candidates[run] = Removal(run.latest.path, what, run.lock_file, partial(_is_lost, run, old))
    for run in debugging if "debug" in kinds else ():
        candidates[run] = Removal(run.path, "debugging run", run.lock_file, run.record_file.exists)

    everyone = _with_neighbours([*runs, *debugging])
    kept |= _in_use(candidates, everyone)
    removals = [removal for removal in candidates.values() if removal.path not in kept]
    gone = {removal.path for removal in removals}
    if "checkpoints" in kinds:
        removals += [one for one in _checkpoints(runs, everyone, old, kept) if one.path.parent not in gone]
    if "caches" in kinds:
        removals += _cache_entries(old, {path.resolve() for path in gone})
    return Plan(removals, kept)


def _has_failed(run: RunFolder) -> bool:
    """By its files alone, since the lock may be ours. A redo may go only while the old result is whole."""
    attempt = run.latest
    is_sound = run.metrics_file.exists() if attempt != run else not run.redo.path.exists()
    return is_sound and attempt.error_file.exists() and not attempt.metrics_file.exists()


def _can_resume(run: RunFolder, old: float) -> bool:
    attempt = run.latest
    return not attempt.metrics_file.exists() and last_written(attempt.checkpoints) > old


def _is_lost(run: RunFolder, old: float) -> bool:
    return _has_failed(run) and not _can_resume(run, old)


def _with_neighbours(runs: Sequence[RunFolder]) -> list[RunFolder]:
    """A run is built on by those beside it, also when the folder that was named holds it alone."""
    homes = {run.path.resolve().parent for run in runs}
    return [RunFolder(record.parent) for home in sorted(homes) for record in sorted(home.glob("*/run.json"))]


def _in_use(candidates: dict[RunFolder, Removal], everyone: Sequence[RunFolder]) -> dict[Path, str]:
    """The candidates that must stay, each with the reason."""
    kept = {}
    for run, removal in candidates.items():
        if run.is_locked():
            kept[removal.path] = "a job is running there"
        elif inner := [one for one in find_runs(removal.path) if one.path != removal.path]:
            kept[removal.path] = f"it holds another run, {inner[0].path.name}"
    leaving = {one.path.resolve(): one.path for one in candidates.values() if one.path not in kept}
    staying = [run for run in everyone if run.path not in leaving]
    while staying and leaving:
        run = staying.pop()
        try:
            bases, reason = _bases(run, leaving), f"{run.path.name} builds on it"
        except (OSError, ValueError, KeyError, TypeError, WordLabError):
            bases, reason = list(leaving), f"{run.path.name} cannot be read, and may build on it"
        for base in bases:
            kept[leaving.pop(base)] = reason
            staying.append(RunFolder(base))
    return kept


def _bases(run: RunFolder, others: Collection[Path]) -> list[Path]:
    """Those that it needs, or has a path into, as init_from is."""
    needs = {run.path.with_name(name) for attempt in {run, run.latest} for name in attempt.record()["needs"]}
    texts = [value for value in read_request(run).values() if isinstance(value, str)]
    paths = [Path(os.path.expanduser(text)) for text in texts if "/" in text or os.path.lexists(text)]  # noqa: PTH111
    # A path may be from another working folder, and then only the run's name is left to go by.
    names = {name for text in texts for name in text.split("/")}
    places = {
        place for path in paths for real in [Path(os.path.realpath(path))] for place in (real, *real.parents)
    }
    return [other for other in others if other in needs or other in places or other.name in names]


def _checkpoints(
    runs: Sequence[RunFolder], everyone: Sequence[RunFolder], old: float, kept: dict[Path, str]
) -> Iterator[Removal]:
    holders = {run.path.resolve(): run for run in runs if any(run.latest.checkpoints.glob("*"))}
    # A running job goes on to each run that it needs, and resumes it.
    busy = {base for run in everyone if run.is_locked() for base in [run.path, *_bases(run, holders)]}
    for place, run in holders.items():
        attempt = run.latest
        if place in busy:
            kept[attempt.checkpoints] = "a running job needs it"
        elif _can_resume(run, old):
            kept[attempt.checkpoints] = "it is recent, and its run can resume from it"
        else:
            is_spent = attempt.metrics_file.exists()
            what = "checkpoint of a complete run" if is_spent else "old checkpoint: its run would start again"
            yield Removal(attempt.checkpoints, what, run.lock_file, partial(_is_old, run, old))


def _is_old(run: RunFolder, old: float) -> bool:
    return run.latest.checkpoints.exists() and not _can_resume(run, old)


def _cache_entries(old: float, gone: Collection[Path]) -> Iterator[Removal]:
    def is_unused(entry: cache.Entry) -> bool:
        users = (RunFolder(path) for path in entry.users() if path not in gone or RunFolder(path).is_locked())
        return entry.last_used() <= old and not any(map(_is_unfinished, users))

    for entry in filter(is_unused, cache.entries()):
        yield Removal(entry.path, "unused cache entry", entry.lock_file, partial(is_unused, entry))


def _is_unfinished(run: RunFolder) -> bool:
    try:
        return run.is_locked() or run.latest.state() not in (State.COMPLETE, State.MISSING)
    except OSError:  # another user's, which may well be running
        return True
