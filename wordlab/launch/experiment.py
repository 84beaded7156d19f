"""One job of a Hydra app, for either task."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from hydra.types import TaskFunction
from omegaconf import DictConfig, OmegaConf

from wordlab.core import ranks
from wordlab.errors import WordLabError
from wordlab.launch.config import config_errors, typed
from wordlab.launch.dry_run import dry_run
from wordlab.launch.gpus import require_usable_gpus
from wordlab.launch.point import Point, Work, label
from wordlab.runs.folder import RunFolder
from wordlab.runs.job import Job
from wordlab.runs.old_code import notice
from wordlab.runs.runner import Runner
from wordlab.training.settings import Runtime

log = logging.getLogger(__name__)

JobBuilder = Callable[[DictConfig], Job]

# When the user's command began. Hydra sets it for each job, and a sweep's jobs share it, also when requeued.
_STARTED = "WORDLAB_STARTED"

# Set while a launcher calls an app only to learn its job, which is left in the list.
_asked_for_job: ContextVar[list[tuple[Job, Runner]] | None] = ContextVar("asked_for_job", default=None)

# For Hydra's own folders, which it would put in one that is called "~".
OmegaConf.register_new_resolver("expanduser", lambda path: str(Path(str(path)).expanduser()), replace=True)
OmegaConf.register_new_resolver("timestamp", lambda: repr(time.time()), replace=True, use_cache=True)


def run_experiment(config: DictConfig, build_job: JobBuilder) -> float | None:
    """Complete the config's run, print its results, and return its validation score."""
    if (answer := _asked_for_job.get()) is not None:
        answer.append(prepare(config, build_job))
        return None
    try:
        job, runner = prepare(config, build_job)
        if config.dry_run:
            _dry_run(job, runner)
            return None
        if news := notice(runner.old_runs(job), runner.accept_old_code):
            log.warning(news)
        if runner.is_done(job):
            folder = runner.complete(job)
        else:
            if runner.runtime.accelerator != "cpu":
                require_usable_gpus()
            gpu = runner.runtime.device.type == "cuda"
            folder = ranks.run_on_ranks(partial(_complete, job, runner), runner.runtime.devices, gpu)
    except WordLabError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except KeyboardInterrupt:
        unforced = ", without force=true," if config.force else ""
        log.error("Interrupted. The same command%s goes on from the last checkpoint.", unforced)
        sys.exit(128 + signal.SIGINT)
    metrics = folder.metrics()
    if os.environ.get("RANK", "0") == "0":
        print(metrics["summary"], *(f"Flagged: {flag}" for flag in metrics["flags"]), sep="\n")
        print(f"Run: {folder.path}\nCurves: tensorboard --logdir {runner.output_dir}")
    return metrics["score"]


def prepare(config: DictConfig, build_job: JobBuilder) -> tuple[Job, Runner]:
    with config_errors():
        if not isinstance(config.seed, int) or config.seed < 0:
            raise WordLabError(f"seed must be a whole number from 0, not {config.seed}.")
        runner = Runner(
            Path(str(config.output_dir)).expanduser(),
            typed(Runtime, config.trainer),
            OmegaConf.to_yaml(config, resolve=True),
            redo_before=float(os.environ.get(_STARTED) or time.time()) if config.force else 0.0,
            accept_old_code=config.accept_old_code and not config.force,
        )
        return build_job(config), runner


def prepared_by(app: TaskFunction, config: DictConfig) -> tuple[Job, Runner]:
    """What `app`, a function that calls `run_experiment`, would run."""
    answer: list[tuple[Job, Runner]] = []
    token = _asked_for_job.set(answer)
    try:
        app(config)
    finally:
        _asked_for_job.reset(token)
    return answer[0]


def _dry_run(job: Job, runner: Runner) -> None:
    points = [Point(0, (), runner.output_dir, Work.of(job, runner))]
    label(points)
    if status := dry_run(points):
        sys.exit(status)


def _complete(job: Job, runner: Runner) -> RunFolder:
    # A rank that was started here has none of Hydra's logging, and only the first should speak.
    logging.basicConfig(format="%(message)s")
    logging.getLogger().setLevel(logging.INFO if ranks.rank() == 0 else logging.ERROR)
    return runner.complete(job)
