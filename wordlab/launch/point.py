"""One point of a sweep: its overrides, and the job that they make or the reason why they make none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordlab.errors import WordLabError
from wordlab.io.output import printable
from wordlab.runs.folder import RunFolder
from wordlab.runs.job import Job
from wordlab.runs.old_code import OldRun, notice
from wordlab.runs.runner import Runner
from wordlab.training.settings import Runtime


@dataclass(frozen=True)
class Work:
    """A job's runs, named once: a data file that is edited or moved later does not upset the sweep."""

    name: str
    runner: Runner
    folder: RunFolder
    due: Mapping[RunFolder, Job]  # what was left to do when the sweep began: its needs, and then itself
    old_runs: Sequence[OldRun]

    @classmethod
    def of(cls, job: Job, runner: Runner) -> "Work":
        due = {runner.folder(run): run for run in runner.pending(job)}
        return cls(job.name(), runner, runner.folder(job), due, runner.old_runs(job))

    def is_done(self) -> bool:
        return self.runner.has_result(self.folder)

    def pending(self) -> set[RunFolder]:
        return set() if self.is_done() else {run for run in self.due if not self.runner.has_result(run)}


@dataclass(eq=False)
class Point:
    number: int
    overrides: Sequence[str]
    directory: Path  # Hydra's folder for the job, with its config and its log
    work: Work | None = None
    problem: str = ""
    same_as: "Point | None" = None  # an earlier point that is the same run
    reused: bool = False  # the run was complete before the sweep reached it
    state_in_queue: str = ""  # while a cluster has it
    label: str = ""

    @property
    def runtime(self) -> Runtime:
        return self.work.runner.runtime if self.work else Runtime()

    @property
    def log_file(self) -> Path:
        return self.directory / "job.log"

    @property
    def config_file(self) -> Path:
        return self.directory / "job.yaml"

    def pending(self) -> set[RunFolder]:
        return self.work.pending() if self.work else set()

    def ended(self, status: int) -> None:
        if status == 0 and self.pending():
            self.refuse("The job's data or code changed after the sweep began, so it made a different run.")

    def note(self, message: str) -> None:
        note(self.log_file, message)

    def refuse(self, problem: str) -> None:
        self.problem = problem
        self.note(f"Error: {problem}")


def note(log_file: Path, message: str) -> None:
    """Add a line to a job's log."""
    try:
        log_file.parent.mkdir(parents=True, exist_ok=True)
        with log_file.open("a", encoding="utf-8", errors="backslashreplace") as log:
            print(message, file=log)
    except OSError:
        pass  # a full disk fails the job, and must not also end the sweep


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, WordLabError) else f"{type(error).__name__}: {error}"


def old_code_notice(points: Sequence[Point]) -> str:
    works = [point.work for point in points if point.work]
    accepted = any(work.runner.accept_old_code for work in works)
    return notice((old for work in works for old in work.old_runs), accepted)


def label(points: Sequence[Point]) -> None:
    """Name each point by the overrides that set it apart from the others."""
    for point in points:
        own = [word for word in point.overrides if any(word not in other.overrides for other in points)]
        point.label = printable(" ".join(own or ([point.work.name] if point.work else [])))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    from tabulate import tabulate

    return tabulate(rows, header, disable_numparse=True)
