"""Hydra's doors to wordlab.launch. Every Hydra app loads this file, so it imports late."""

import sys
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from wordlab.errors import WordLabError


class _SweepLauncher(Launcher):
    def __init__(self, **settings: Any) -> None:
        self.settings = OmegaConf.create(settings)

    @abstractmethod
    def executor_class(self) -> type[Any]: ...

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        from wordlab.launch.config import config_errors, typed
        from wordlab.launch.sweep import Sweep

        with _exit_on_error(), config_errors():
            executor = typed(self.executor_class(), self.settings)
        self.sweep = Sweep(executor, task_function, config, hydra_context)

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        with _exit_on_error():
            return self.sweep.launch(job_overrides, initial_job_idx)


class LocalLauncher(_SweepLauncher):
    def executor_class(self) -> type[Any]:
        from wordlab.launch.local import LocalExecutor

        return LocalExecutor


class SlurmLauncher(_SweepLauncher):
    def executor_class(self) -> type[Any]:
        from wordlab.launch.slurm import SlurmExecutor

        return SlurmExecutor


@contextmanager
def _exit_on_error() -> Iterator[None]:
    try:
        yield
    except WordLabError as error:
        sys.exit(f"Error: {error}")
