"""What a run's folder says about the run: before it starts, and when it is complete."""

import functools
import importlib.metadata
import platform
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wordlab.core import ranks
from wordlab.core.atomic import atomic_path, remove, write_json
from wordlab.core.inputs import json_hash
from wordlab.runs.context import RunContext
from wordlab.runs.folder import FORMAT, Code, RunFolder
from wordlab.runs.job import Job, Result
from wordlab.runs.request import as_text
from wordlab.runs.settings import settings_of_run
from wordlab.training.settings import Runtime

_LIBRARIES = (
    "wordlab",
    "hydra-core",
    "nltk",
    "torch",
    "pytorch-lightning",
    "transformers",
    "tokenizers",
    "torchmetrics",
    "numpy",
)


def write_record(
    job: Job, folder: RunFolder, config: str, code: Code, needs: Sequence[RunFolder], forced_at: float = 0.0
) -> None:
    record = {
        "format": FORMAT,
        "task": job.task,
        "labels": job.labels(),
        "seed": job.seed,
        "variant": json_hash(job.variant())[:16],
        "settings": job.variant(),
        "code": code,
        "needs": [need.path.name for need in needs],
        "forced_at": forced_at,
        "created": time.time(),
    }
    with atomic_path(folder.path / "config.yaml") as staged:
        staged.write_text(config, encoding="utf-8")
    write_json(folder.record_file, record)


def write_environment(job: Job, folder: RunFolder, runtime: Runtime) -> None:
    import torch

    device = runtime.device
    environment = {
        "python": platform.python_version(),
        "versions": {name: _version(name) for name in _LIBRARIES},
        "commit": _commit(),
        "device": torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{platform.machine()} CPU",
        "ranks": ranks.count(),
        "threads": torch.get_num_threads(),
        "precision": runtime.lightning_precision,
        "data_hashes": dict(_hashes(job.variant(), "")),
    }
    write_json(folder.path / "environment.json", environment)


def write_result(job: Job, context: RunContext, result: Result, seconds: float) -> None:
    folder = context.folder
    if context.has_tensorboard:
        _write_hparams(folder, result)
    write_json(folder.metrics_file, asdict(result) | {"seconds": round(seconds, 1)})
    remove(folder.checkpoints)


def _write_hparams(folder: RunFolder, result: Result) -> None:
    from torch.utils.tensorboard import SummaryWriter
    from torch.utils.tensorboard.summary import hparams

    # With no run declaring the tab's columns, TensorBoard takes them from all runs, of both tasks.
    settings = settings_of_run(folder).values
    shown = {key: as_text(value) if isinstance(value, bool) else value for key, value in settings.items()}
    _, start, end = hparams(shown, {})
    with SummaryWriter(str(folder.tensorboard)) as writer:
        writer.file_writer.add_summary(start)
        for tag, value in result.headline.items():
            writer.add_scalar(f"final/{tag}", value)
        writer.file_writer.add_summary(end)


@functools.cache
def _version(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:  # run from a checkout
        return None


def _commit() -> str | None:
    checkout = Path(__file__).parents[2]
    if not (checkout / ".git").exists():
        return None
    try:
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(
            command, cwd=checkout, capture_output=True, text=True, check=True
        ).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _hashes(settings: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(settings, dict) and "sha256" in settings:
        yield place.lstrip("."), settings["sha256"]
    elif isinstance(settings, dict | list):
        for key, value in settings.items() if isinstance(settings, dict) else enumerate(settings):
            yield from _hashes(value, f"{place}.{key}")
