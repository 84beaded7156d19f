"""How a sweep's jobs ended, read from their run folders under every launcher."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from wordlab.io.command import tell
from wordlab.io.output import printable
from wordlab.launch.point import Point, table
from wordlab.runs.folder import State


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
    if all(ended.has_result for ended in distinct.values()):
        return 0
    print("The same command, without force=true, does only what is missing.")
    return 1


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
