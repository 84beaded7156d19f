"""Runs that have a job's settings and seed, and were made by other code."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordlab.runs.folder import Code, RunFolder, State
from wordlab.runs.job import Job
from wordlab.runs.migration import UNKNOWN_FILES

_FILES_NAMED = 8


class OldRun(NamedTuple):
    folder: RunFolder
    changed: frozenset[str]  # files
    # What a class has gained or lost as a setting. Which value stands for the old run cannot be told.
    other_settings: frozenset[str]


def find_old_run(job: Job, output_dir: Path, own: RunFolder) -> OldRun | None:
    """A complete one before one that can be resumed; then the nearest in code, and then the newest."""
    found = []
    for path in set((output_dir / job.task).glob(job.stem() + "*")) - {own.path}:
        folder = RunFolder(path, is_old=True)
        with suppress(OSError, ValueError, KeyError):  # not a run, a damaged one, or one with other settings
            is_complete, record = folder.state() is State.COMPLETE, folder.record()
            others = frozenset(_unshared_settings(record["settings"], job.variant()))
            changed = changed_files(record["code"], job.code())
            if changed and (is_complete or folder.can_resume()):
                merit = not others, is_complete, -len(changed), record["created"]
                found.append((merit, OldRun(folder, changed, others)))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None


def _unshared_settings(old: Any, new: Any) -> Iterator[str]:
    """Raises a ValueError if they differ in more than which settings a class has."""
    if isinstance(old, dict) and isinstance(new, dict) and ("class" in new or old.keys() == new.keys()):
        yield from old.keys() ^ new.keys()
        for key in old.keys() & new.keys():
            yield from _unshared_settings(old[key], new[key])
    elif isinstance(old, list) and isinstance(new, list):
        for one, other in zip(old, new, strict=True):
            yield from _unshared_settings(one, other)
    elif old != new:
        raise ValueError


def changed_files(old: Code, new: Code) -> frozenset[str]:
    files = {name for name, _ in old["files"].items() ^ new["files"].items()}
    return frozenset(files).union(*map(changed_files, old["needs"], new["needs"]))


def conflicting_files(one: Code, other: Code) -> frozenset[str]:
    """For runs of any settings: the files that both enter by the same names, and find different."""
    ours, theirs = dict(_entries(one)), dict(_entries(other))
    if (UNKNOWN_FILES in one["files"]) != (UNKNOWN_FILES in other["files"]):
        return frozenset([UNKNOWN_FILES])
    return frozenset(way[0] for way in ours.keys() & theirs.keys() if ours[way] != theirs[way])


def _entries(code: Code) -> Iterator[tuple[tuple[str, str], str]]:
    for file, hashes in code["files"].items():
        ways_in, _, content = hashes.partition(":")
        yield (file, ways_in), content
    for need in code["needs"]:
        yield from _entries(need)


def what_changed(files: Collection[str]) -> str:
    if UNKNOWN_FILES in files:
        return "an earlier WordLab, which did not record its code"
    more = f" and {len(files) - _FILES_NAMED} more files" if len(files) > _FILES_NAMED else ""
    return f"other code in {', '.join(sorted(files)[:_FILES_NAMED])}{more}"


def notice(old_runs: Iterable[OldRun], accepted: bool) -> str:
    """What to tell the user about these runs, if there are any."""
    if not (runs := set(old_runs)):
        return ""
    cause = what_changed(frozenset().union(*(run.changed for run in runs)))
    first = max(runs, key=lambda run: run.folder.record()["created"]).folder.path
    if len(runs) == 1:
        made = f"{first} has these settings, and was made with {cause}."
    else:
        made = f"{first} and {len(runs) - 1} more of the runs that are needed were made with {cause}."
    if others := sorted(frozenset().union(*(run.other_settings for run in runs))):
        made += f" A run cannot be accepted if its code differs in having the setting {', '.join(others)}."
    if others and all(run.other_settings for run in runs):
        return f"The code has changed: {made} Training starts anew, and the old results stay."
    if accepted:
        return f"Old code accepted: {made}"
    return (
        f"The code has changed: {made} Training starts anew, and the old results stay. "
        "To use them instead, add accept_old_code=true."
    )
