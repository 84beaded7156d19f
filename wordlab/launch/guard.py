"""What must hold whichever launcher is chosen, Hydra's own among them."""

import sys
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, open_dict


class LauncherGuard(Callback):
    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        # Hydra ignores the launcher in a single run.
        if "slurm" in config.hydra.launcher._target_.lower() and not config.dry_run:
            sys.exit("Error: as a single run, this would train here and not on Slurm. Add -m.")

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        # Resolved now, the time is the same for every job, so a forced sweep redoes a shared run once.
        OmegaConf.to_container(config.hydra.job.env_set, resolve=True)
        # Other launchers would submit the jobs of a dry run, or stop at the first that cannot work.
        if config.dry_run and not config.hydra.launcher._target_.startswith(
            "hydra_plugins.wordlab_launchers"
        ):
            with open_dict(config.hydra):
                del config.hydra["launcher"]  # and with it, its schema
                config.hydra.launcher = {
                    "_target_": "hydra_plugins.wordlab_launchers.launchers.LocalLauncher"
                }
