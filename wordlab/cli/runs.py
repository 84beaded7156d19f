"""`wordlab runs`: list the runs below a folder, and remove what is no longer needed."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from wordlab.errors import WordLabError
from wordlab.io.command import BAD_ROWS, tell
from wordlab.io.output import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("runs"),
        metavar="FOLDER",
        help="the output_dir (default: runs)",
    )
    parser.add_argument(
        "--remove",
        nargs="+",
        action="extend",
        choices=("failed", "checkpoints", "caches", "debug"),
        help="show which failed runs, old checkpoints, unused cache entries or debugging runs would go",
    )
    parser.add_argument(
        "--older-than",
        type=float,
        default=14,
        metavar="DAYS",
        help="when a checkpoint or a cache entry counts as old (default: 14)",
    )
    parser.add_argument("--yes", action="store_true", help="remove them")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise WordLabError(f"{arguments.folder} is not a folder. Give the output_dir of some runs.")
    if not arguments.older_than >= 0:
        raise WordLabError("--older-than must be a number of days, from 0.")
    if arguments.remove:
        return _remove(arguments.folder, arguments.remove, arguments.older_than, arguments.yes)
    if arguments.yes:
        raise WordLabError("--yes needs --remove, which says what may go.")
    return _list(arguments.folder)


def _list(root: Path) -> int:
    from wordlab.report.axes import Trial, differing
    from wordlab.report.runs import Runs
    from wordlab.report.variants import grouped
    from wordlab.runs.disk import size_text, space_taken
    from wordlab.runs.folder import DEBUG

    runs = Runs.below(root)
    ordered = sorted(runs.with_copies, key=lambda run: (run.task, run.configured.is_part, run.name))
    rows = []
    for alike in grouped(ordered, lambda run: (run.task, run.configured.is_part)):
        found = [Trial(run, run.configured.values) for run in alike]
        keys = differing(found)
        for one in found:
            state = one.run.status + ", part" * one.run.configured.is_part
            score = "" if one.run.score is None else f"{one.run.score:.4f}"
            settings = " ".join(f"{key}={one.text(key)}" for key in keys if key in one.settings)
            rows.append((one.run.folder.path, state, score, settings))
    rows += [(path, "unreadable", "", reason) for path, reason in runs.unreadable]
    _print_table(
        ["run", "state", "score", "size", "settings that differ"],
        (
            [runs.place(path), state, score, size_text(space_taken([path])), rest]
            for path, state, score, rest in rows
        ),
    )
    print(f"Runs: {len(rows):,}, which take {size_text(space_taken(row[0] for row in rows))} together.")
    if (root / DEBUG).is_dir():
        print(f"Debugging runs take {size_text(space_taken([root / DEBUG]))} more.")
    return BAD_ROWS if runs.unreadable else 0


def _remove(root: Path, kinds: Sequence[str], days: float, is_confirmed: bool) -> int:
    from wordlab.runs.cleanup import plan_cleanup
    from wordlab.runs.disk import size_text, space_freed

    plan = plan_cleanup(root, kinds, days)
    if plan.removals:
        rows = ([str(one.path), size_text(space_freed([one.path])), one.what] for one in plan.removals)
        _print_table(["folder", "frees", "what it is"], rows)
    for path, reason in plan.kept.items():
        print(printable(f"Kept {path}: {reason}."))
    if not plan.removals:
        print("There is nothing to remove.")
        return 0
    if not is_confirmed:
        freed = size_text(space_freed(one.path for one in plan.removals))
        print(f"Nothing was removed. Add --yes to remove what the table lists, and free {freed}.")
        return 0

    removed = freed_bytes = status = 0
    for removal in plan.removals:
        size = space_freed([removal.path])
        try:
            if removal.carry_out():
                removed, freed_bytes = removed + 1, freed_bytes + size
            else:
                print(printable(f"Kept {removal.path}: a job has just taken it up."))
        except OSError as error:
            tell(f"Could not remove {removal.path}: {error.strerror}.")
            status = BAD_ROWS
    print(f"Removed {removed:,} of {len(plan.removals):,}, which freed {size_text(freed_bytes)}.")
    return status


def _print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from tabulate import tabulate

    print(tabulate([list(map(printable, row)) for row in rows], header, disable_numparse=True), end="\n\n")
