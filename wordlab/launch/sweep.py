"""A sweep from its first batch of overrides to its summary, whichever executor runs the jobs."""

import atexit
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, Protocol

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn, JobStatus, env_override
from hydra.experimental.callback import Callback
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from wordlab.errors import WordLabError
from wordlab.io.command import tell
from wordlab.launch.config import config_errors
from wordlab.launch.config_keys import KEYS_CHECKED
from wordlab.launch.dry_run import dry_run
from wordlab.launch.experiment import prepare
from wordlab.launch.outcomes import announce_end, outcome, summarise
from wordlab.launch.point import Point, Work, explain, label, old_code_notice
from wordlab.launch.process import Command


class Executor(Protocol):
    def run(self, commands: Mapping[Point, Command], jobs: int) -> int | None:
        """Run these of a batch's `jobs`, and return the signal that cut them short if one did."""


class Sweep(Callback):
    def __init__(
        self, executor: Executor, app: TaskFunction, config: DictConfig, hydra: HydraContext
    ) -> None:
        self.executor, self.app, self.config, self.hydra = executor, app, config, hydra
        self.points: list[Point] = []
        # Any other sweeper chooses its next jobs from the scores of these.
        self.is_grid = config.hydra.sweeper._target_.endswith(".BasicSweeper")
        # Only Hydra knows which batch is the last, and it does not say so when a sweeper gives up.
        hydra.callbacks.callbacks.append(self)
        atexit.register(self._report)

    def launch(self, batch: Sequence[Sequence[str]], first_number: int) -> list[JobReturn]:
        try:
            points = [self._add(number, overrides) for number, overrides in enumerate(batch, first_number)]
            label(self.points)
            if not self.config.dry_run:
                self._run([point for point in points if not point.same_as])
            elif not self.is_grid:
                tell("These are the sweeper's first trials. The later ones depend on their scores.")
                self._finish()
        except KeyboardInterrupt:
            self._finish(128 + signal.SIGINT)
        return [self._result(point) for point in points]

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        if status := self._report():
            sys.exit(status)

    def _add(self, number: int, overrides: Sequence[str]) -> Point:
        config = self.hydra.config_loader.load_sweep_config(self.config, list(overrides))
        config.hydra.job.id = config.hydra.job.num = number
        directory = Path(config.hydra.sweep.dir, str(config.hydra.sweep.subdir))
        config.hydra.runtime.output_dir = str(directory.absolute())
        HydraConfig.instance().set_config(config)  # for ${hydra:...}
        point = Point(number, overrides, directory)
        try:
            settings = _standalone(config)
            with env_override(dict(config.hydra.job.env_set)):
                point.work = Work.of(*prepare(_without_hydra(config)))
            twins = (other for other in self.points if other.work and other.work.folder == point.work.folder)
            point.same_as, point.reused = next(twins, None), point.work.is_done()
            if not (point.same_as or point.reused or self.config.dry_run):
                directory.mkdir(parents=True, exist_ok=True)
                OmegaConf.save(settings, point.config_file)
        except Exception as error:
            point.refuse(explain(error))
        self.points.append(point)
        return point

    def _run(self, points: Sequence[Point]) -> None:
        commands = {}
        if news := old_code_notice(points):
            tell(news)
        for point in points:
            if point.reused and point.work:
                point.work.runner.note_request(point.work.folder)
            if point.problem or point.reused:
                announce_end(point)
            else:
                commands[point] = _command(self.app, point)
        # The finished jobs count too, so that a resumed job gets as many threads as it had.
        if commands and (stopped_by := self.executor.run(commands, jobs=len(points))):
            self._finish(128 + stopped_by)

    def _result(self, point: Point) -> JobReturn:
        ended = outcome(point)
        result = JobReturn(point.overrides, working_dir=str(point.directory), status=JobStatus.COMPLETED)
        result.return_value = ended.score
        # The grid sweeper would stop at a failure, with batches still to run.
        if not ended.has_result and not self.is_grid:
            result.status, result.return_value = JobStatus.FAILED, WordLabError(ended.reason)
        return result

    def _finish(self, status: int = 0) -> NoReturn:
        reported = self._report()
        sys.exit(status or reported)

    def _report(self) -> int:
        atexit.unregister(self._report)
        if not self.points:
            return 0
        label(self.points)
        return dry_run(self.points) if self.config.dry_run else summarise(self.points)


def _standalone(config: DictConfig) -> DictConfig:
    """A job's whole config as a single run's, so that editing a YAML file changes no waiting job."""
    hydra = config.hydra
    with config_errors():
        settings: Any = OmegaConf.to_container(_without_hydra(config), resolve=True)
        settings["hydra"] = {
            "run": {"dir": hydra.runtime.output_dir},
            "output_subdir": None,
            "job": {"chdir": False, "env_set": {**hydra.job.env_set, KEYS_CHECKED: "1"}},
            "job_logging": OmegaConf.to_container(hydra.job_logging, resolve=True),
            "runtime": {"choices": dict(hydra.runtime.choices)},
            "verbose": hydra.verbose,
        }
    return OmegaConf.create(_literal(settings))


def _without_hydra(config: DictConfig) -> DictConfig:
    job_config = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.copy_cache(config, job_config)  # ${now:...} is the same for all jobs
    OmegaConf.set_struct(job_config, True)
    return job_config


def _literal(value: Any) -> Any:
    """Escape text that looks like an interpolation, as it has been resolved once already."""
    if isinstance(value, dict):
        return {key: _literal(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_literal(inner) for inner in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def _command(app: TaskFunction, point: Point) -> Command:
    module = sys.modules[app.__module__]
    program = ["-m", module.__spec__.name] if module.__spec__ else [str(module.__file__)]
    config = [f"--config-path={point.directory.absolute()}", f"--config-name={point.config_file.stem}"]
    return Command([sys.executable, *program, *config], point.log_file.absolute())
