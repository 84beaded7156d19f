"""A run's folder, and the one reading of its state that dry runs, sweeps and reports share."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock, Timeout

from wordlab.core.atomic import read_json, remove, require_known_format
from wordlab.errors import WordLabError
from wordlab.models.saving import DESCRIPTION
from wordlab.runs.migration import upgrade_record

FORMAT = 3
DEBUG = ".debug"  # the folder of debugging runs, in an output_dir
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
        return any(self.checkpoints.glob("[!.]*pt"))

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
        record = require_known_format(read_json(self.record_file), FORMAT, f"The run in {self.path}")
        return record if record["format"] == FORMAT else upgrade_record(record)

    def metrics(self) -> dict[str, Any]:
        """The fields of `wordlab.runs.job.Result`, and `seconds`."""
        return read_json(self.metrics_file)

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
    records = sorted(root.rglob("run.json"))
    return [
        RunFolder(one.parent) for one in records if {_REDO, DEBUG}.isdisjoint(one.relative_to(root).parts)
    ]


def find_model(name: str | Path, task: str, description: str = DESCRIPTION) -> Path:
    """The folder with the file `description` that a user means by a run, or by a model's own folder."""
    run = RunFolder(path := Path(name).expanduser())
    if run.record_file.exists():
        if (actual := run.record()["task"]) != task:
            raise WordLabError(f"{path} is a {actual} run. Give a run of `python -m {task}.train`.")
        if (state := run.state()) is not State.COMPLETE:
            raise WordLabError(f"The run in {path} is {state}, not complete. Its command finishes it.")
        # A run holds one model made of all its parts, or one for each stage, of which the last is its own.
        last = [run.models / stage for stage in run.metrics()["stages"]][-1:]
        return next((folder for folder in last if (folder / description).exists()), run.models)
    if (path / description).exists():
        return path
    below = [run for run in find_runs(path) if run.path.parent.name == task and run.models.exists()]
    hint = (
        f"one of the runs in it, such as {below[-1].path}" if below else f"a run of `python -m {task}.train`"
    )
    raise WordLabError(f"{path} is not a run's folder, nor a saved model. Give {hint}.")
