"""Runs that have a job's settings and seed, and were made by other code."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordlab.runs.folder import Code, RunFolder, State
from wordlab.runs.job import Job
from wordlab.runs.migration import UNKNOWN_FILES

_FILES_NAMED = 8


class OldRun(NamedTuple):
    folder: RunFolder
    changed: frozenset[str]  # files


def find_old_run(job: Job, output_dir: Path, own: RunFolder) -> OldRun | None:
    """The newest that is complete, or else the newest that can be resumed."""
    found = []
    for path in (output_dir / job.task).glob(job.stem() + "*"):
        folder = RunFolder(path)
        with suppress(OSError, ValueError, KeyError):  # not a run, or a damaged one
            is_complete, record = folder.state() is State.COMPLETE, folder.record()
            if folder != own and record["settings"] == job.variant() and (is_complete or folder.can_resume()):
                found.append(((is_complete, record["created"]), folder, record["code"]))
    if not found:
        return None
    _, folder, code = max(found, key=lambda candidate: candidate[0])
    return OldRun(folder, changed_files(code, job.code()))


def changed_files(old: Code, new: Code) -> frozenset[str]:
    files = {name for name, _ in old["files"].items() ^ new["files"].items()}
    return frozenset(files).union(*map(changed_files, old["needs"], new["needs"]))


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
    if len(runs) == 1:
        made = f"{runs.pop().folder.path} has these settings, and was made with {cause}."
    else:
        made = f"{len(runs)} runs have these settings, and were made with {cause}."
    if accepted:
        return f"Old code accepted: {made}"
    return (
        f"The code has changed: {made} Training starts anew, and the old results stay. "
        "To use them instead, add accept_old_code=true."
    )
