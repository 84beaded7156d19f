"""One job of a Hydra app, for either task."""

import logging
import os
import signal
import sys
import time
from functools import partial
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from wordlab.core import ranks
from wordlab.core.checks import whole
from wordlab.errors import WordLabError
from wordlab.launch.config import config_errors, target_of
from wordlab.launch.dry_run import dry_run
from wordlab.launch.gpus import require_usable_gpus
from wordlab.launch.parts import runtime_of
from wordlab.launch.point import Point, Work, label
from wordlab.runs.folder import DEBUG, RunFolder
from wordlab.runs.job import Job
from wordlab.runs.old_code import notice
from wordlab.runs.runner import Runner

log = logging.getLogger(__name__)

# When the user's command began. Hydra sets it for each job, and a sweep's jobs share it, also when requeued.
_STARTED = "WORDLAB_STARTED"

# For Hydra's own folders, which it would put in one that is called "~".
OmegaConf.register_new_resolver("expanduser", lambda path: str(Path(str(path)).expanduser()), replace=True)
OmegaConf.register_new_resolver("timestamp", lambda: repr(time.time()), replace=True, use_cache=True)


def run_experiment(config: DictConfig) -> float | None:
    """Complete the config's run, print its results, and return its validation score."""
    try:
        job, runner = prepare(config)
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
        print(f"Run: {folder.path}")
        if runner.output_dir.name == DEBUG:
            print("This was a debugging run, on a few examples. Reports leave it out, and you may delete it.")
        elif folder.tensorboard.exists():
            print(f"Curves: tensorboard --logdir {runner.output_dir}")
    return metrics["score"]


def prepare(config: DictConfig) -> tuple[Job, Runner]:
    """The config names its `build_job`, so that a launcher learns a job without calling the app's `main`."""
    with config_errors():
        whole(0).require("seed", config.seed)
        output_dir = Path(str(config.output_dir)).expanduser()
        # A debugging run is always done again, and kept apart from the results.
        is_debugging = bool(config.trainer.get("fast_dev_run"))
        is_forced = config.force or is_debugging
        runner = Runner(
            output_dir / DEBUG if is_debugging else output_dir,
            runtime_of(config),
            OmegaConf.to_yaml(config, resolve=True),
            redo_before=float(os.environ.get(_STARTED) or time.time()) if is_forced else 0.0,
            accept_old_code=config.accept_old_code and not is_forced,
            choices=_choices(),
        )
        return target_of(config.build_job)(config), runner


def _choices() -> dict[str, str]:
    chosen = HydraConfig.get().runtime.choices if HydraConfig.initialized() else {}
    return {group: str(name) for group, name in chosen.items() if name and not group.startswith("hydra/")}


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
