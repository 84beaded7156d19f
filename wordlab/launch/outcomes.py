"""How a sweep's jobs ended, read from their run folders under every launcher."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from wordlab.core.inputs import json_hash
from wordlab.io.command import tell
from wordlab.io.output import printable
from wordlab.launch.point import Point, table
from wordlab.runs.folder import State
from wordlab.runs.settings import task_settings


@dataclass(frozen=True)
class Outcome:
    state: str
    score: float | None = None
    seconds: float | None = None
    reason: str = ""  # why there is no result
    flags: Sequence[str] = ()

    @property
    def has_result(self) -> bool:
        return self.state in ("complete", "reused")


def outcome(point: Point) -> Outcome:
    point = point.same_as or point
    if point.problem or not point.work:
        return Outcome("failed", reason=point.problem)
    folder = point.work.folder
    # The result that a failed redo leaves standing is not this job's.
    if point.work.is_done() and (point.reused or folder.redo.state() is not State.FAILED):
        metrics = folder.metrics()
        state = "reused" if point.reused else "complete"
        return Outcome(state, metrics["score"], metrics["seconds"], flags=metrics["flags"])
    if point.state_in_queue:
        return Outcome(point.state_in_queue)
    if not point.log_file.exists():
        return Outcome("not started")
    is_running, folder = folder.is_locked(), folder.latest
    state = State.RUNNING if is_running else folder.state()
    # An error from before this sweep says nothing of why the job ended now.
    if state is State.FAILED and folder.error_file.stat().st_mtime >= point.config_file.stat().st_mtime:
        return Outcome(state, reason=folder.error())
    if state is State.RUNNING:
        return Outcome(state)
    lines = point.log_file.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    return Outcome(state if state is State.INTERRUPTED else "failed", reason="".join(lines[-1:]))


def announce(point: Point, event: str) -> None:
    tell(f"[{datetime.now():%H:%M:%S}] #{point.number} {point.label}: {event}")


def announce_end(point: Point) -> None:
    ended = outcome(point)
    score = "" if ended.score is None else f", score {ended.score:.4f}"
    announce(point, ended.state + score + (f": {_first_line(ended.reason)}" if ended.reason else ""))


def summarise(points: Sequence[Point]) -> int:
    """Print the table of outcomes, and return the exit status."""
    outcomes = {point: outcome(point) for point in points}
    header = ["#", "job", "outcome", "score", "time", "run"]
    print(table(header, [_row(point, ended) for point, ended in outcomes.items()]), end="\n\n")

    distinct = {point: ended for point, ended in outcomes.items() if not point.same_as}
    for point, ended in distinct.items():
        for flag in ended.flags:
            print(f"#{point.number} is flagged: {printable(flag)}")
        if ended.reason:
            print(f"#{point.number} {ended.state}: {_first_line(ended.reason)}\n   Log: {point.log_file}")
    counts = Counter(ended.state for ended in distinct.values())
    print("Runs: " + ", ".join(f"{count} {state}" for state, count in counts.items()) + ".")
    if is_short := not all(ended.has_result for ended in distinct.values()):
        print("The same command, without force=true, does only what is missing.")
    _name_best(distinct)
    return int(is_short)


def _name_best(outcomes: Mapping[Point, Outcome]) -> None:
    """One for each set of validation data, since scores on different data cannot be ranked."""
    rivals = defaultdict(list)
    for point, ended in outcomes.items():
        if point.work and ended.score is not None:
            record = point.work.folder.record()
            task = task_settings(record["task"])
            data = json_hash(task.validation_data(record))
            rivals[data].append((ended.score, point, point.work.folder.path))
    if len(rivals) > 1:
        print(f"\nThe runs have {len(rivals)} different sets of validation data, and each has its own best.")
    for group in rivals.values():
        score, best, path = max(group, key=lambda rival: rival[0])
        among = f" of {_numbers([point for _, point, _ in group])}" if len(rivals) > 1 else ""
        tied = [point for other, point, _ in group if other == score and point is not best]
        remarks = [f" It ties with {_numbers(tied)}."] * bool(tied) + [" It is flagged."] * bool(
            outcomes[best].flags
        )
        print(
            f"\nBest{among} on validation: #{best.number} {best.label}, with {score:.4f}.{''.join(remarks)}"
        )
        if task.tool:
            run = printable(shlex.quote(str(path)))
            print(f"  Use it:   {task.tool} --model {run}\n  Share it: wordlab export {run} -o FOLDER")


def _numbers(points: Sequence[Point]) -> str:
    return ", ".join(f"#{point.number}" for point in points)


def _row(point: Point, ended: Outcome) -> list[object]:
    return [
        point.number,
        point.label,
        f"same as #{point.same_as.number}" if point.same_as else ended.state,
        "" if ended.score is None else f"{ended.score:.4f}",
        "" if ended.seconds is None else timedelta(seconds=round(ended.seconds)),
        point.work.folder.path.name if point.work else "",
    ]


def _first_line(text: str) -> str:
    return printable(text.partition("\n")[0])
