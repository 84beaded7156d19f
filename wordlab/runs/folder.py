"""A run's folder, and the one reading of its state that dry runs, sweeps and reports share."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock, Timeout

from wordlab.core.atomic import read_json, remove, require_known_format
from wordlab.errors import WordLabError
from wordlab.models.hub import download_model, is_exported, is_hub_id
from wordlab.models.saving import DESCRIPTION, ENSEMBLE_DESCRIPTION, read_description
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


def task_of(folder: Path) -> str | None:
    """Of a run or of a saved model, if `folder` is either."""
    if not folder.is_dir():
        return None
    places = folder, folder.resolve().parent  # for a run's `model`, and for an ensemble's member
    for run in map(RunFolder, places):
        if run.record_file.exists():
            return str(run.record()["task"])
    if any((place / ENSEMBLE_DESCRIPTION).exists() for place in places):
        return "lcp"
    if (folder / DESCRIPTION).exists():
        return "lcp" if str(read_description(folder).get("class")).startswith("lcp.") else "toeic"
    return None


def find_model(name: str | Path, task: str) -> Path:
    """The saved model that a user means by a run's folder, by a model's own folder, or by a hub id."""
    path = download_model(str(name)) if is_exported(name) else Path(name).expanduser()
    if (actual := task_of(path)) not in (task, None):
        raise WordLabError(f"{name} is a {actual} run or model. Give a run of `python -m {task}.train`.")
    if any((path / description).exists() for description in (DESCRIPTION, ENSEMBLE_DESCRIPTION)):
        return path
    if (run := RunFolder(path)).record_file.exists():
        if (state := run.state()) is not State.COMPLETE:
            raise WordLabError(f"The run in {path} is {state}, not complete. Its command finishes it.")
        # A run holds one model made of all its parts, or one for each stage, of which the last is its own.
        is_whole = (run.models / ENSEMBLE_DESCRIPTION).exists()
        return run.models if is_whole else run.models / [*run.metrics()["stages"]][-1]
    if actual and (stages := sorted(path.glob(f"*/{DESCRIPTION}"))):
        raise WordLabError(f"{path} has a model for each stage. Give one, such as {stages[-1].parent}.")
    if is_hub_id(name):
        raise WordLabError(
            f"{name} is not a folder, nor a WordLab model that the hub could give. Check the name and, for a "
            "hub id, the connection and your login."
        )
    below = [run for run in find_runs(path) if run.path.parent.name == task and run.models.exists()]
    hint = (
        f"one of the runs in it, such as {below[-1].path}" if below else f"a run of `python -m {task}.train`"
    )
    raise WordLabError(f"{path} is not a run's folder, nor a saved model. Give {hint}.")
