"""A run's folder, and the one reading of its state that dry runs, sweeps and reports share."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock, Timeout

from wordlab.core.atomic import read_json, remove
from wordlab.errors import WordLabError
from wordlab.runs.migration import from_format_1

FORMAT = 2
_REDO = ".redo"


class Code(TypedDict):
    """What made a run."""

    files: dict[str, str]  # a hash of the part of each file that the run can reach
    needs: list["Code"]


class State(StrEnum):
    MISSING = "missing"
    RUNNING = "running"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    COMPLETE = "complete"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    # Made by other code, so that its redo is not ours to finish.
    is_old: bool = field(default=False, compare=False)

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def models(self) -> Path:
        return self.path / "model"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions"

    @property
    def tensorboard(self) -> Path:
        return self.path / "tensorboard"

    @property
    def record_file(self) -> Path:
        return self.path / "run.json"

    @property
    def metrics_file(self) -> Path:
        return self.path / "metrics.json"

    @property
    def error_file(self) -> Path:
        return self.path / "error.txt"

    @property
    def lock_file(self) -> Path:
        return self.path / ".lock"

    @property
    def redo(self) -> "RunFolder":
        """Where a complete run is done again, so that it stays whole until the new one is."""
        return RunFolder(self.path / _REDO)

    @property
    def latest(self) -> "RunFolder":
        """The last attempt at this run."""
        return self.redo if self.redo.record_file.exists() else self

    def predictions_file(self, stage: str, split: str) -> Path:
        return self.predictions / f"{stage}-{split}.jsonl"

    def state(self) -> State:
        if self.metrics_file.exists():
            return State.COMPLETE
        if self.is_locked():
            return State.RUNNING
        if self.error_file.exists():
            return State.FAILED
        return State.INTERRUPTED if self.record_file.exists() else State.MISSING

    def can_resume(self) -> bool:
        return any(self.checkpoints.glob("*.pt"))

    def take_over_redo(self) -> None:
        """Renames alone, with the mark of a complete run last. If it is cut short, call it again."""
        replaced = self.redo.path / "replaced"
        remove(replaced)
        replaced.mkdir()
        remove(self.metrics_file)
        for new in set(self.redo.path.iterdir()) - {replaced, self.redo.metrics_file}:
            if (old := self.path / new.name).exists():
                old.rename(replaced / new.name)
            new.rename(old)
        self.redo.metrics_file.rename(self.metrics_file)
        remove(self.redo.path)

    def record(self) -> dict[str, Any]:
        """The task, labels, settings, seed, variant, code and needs, written when the run first starts."""
        record = read_json(self.record_file)
        if record["format"] > FORMAT:
            raise WordLabError(f"The run in {self.path} was made by a later WordLab. Upgrade to open it.")
        return from_format_1(record) if record["format"] == 1 else record

    def metrics(self) -> dict[str, Any]:
        """The fields of `wordlab.runs.job.Result`, and `seconds`."""
        return read_json(self.metrics_file)

    def require_complete(self, task: str) -> None:
        """For a run that a user names as a model."""
        if (actual := self.record()["task"]) != task:
            raise WordLabError(f"{self.path} is a {actual} run. Give a run of `python -m {task}.train`.")
        if (state := self.state()) is not State.COMPLETE:
            raise WordLabError(f"The run in {self.path} is {state}, not complete. Its command finishes it.")

    def error(self) -> str:
        return self.error_file.read_text(encoding="utf-8").strip()

    def read_predictions(self, stage: str, split: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.predictions_file(stage, split).read_bytes().splitlines()]

    def is_locked(self) -> bool:
        # The system frees a lock when its process dies, so a killed run never reads as running.
        if not self.lock_file.exists():
            return False
        try:
            with FileLock(self.lock_file, blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # somebody else's folder, which we may only read
            return False


def find_runs(root: Path) -> list[RunFolder]:
    """Every run at or below `root`, in any state."""
    return [
        RunFolder(record.parent) for record in sorted(root.rglob("run.json")) if _REDO not in record.parts
    ]
