"""A Hydra app like the real ones, whose jobs take no time and never import torch."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import hydra

from wordlab.errors import WordLabError
from wordlab.launch import experiment
from wordlab.launch.experiment import run_experiment
from wordlab.runs import runner
from wordlab.runs.job import Cost, Job, Result
from wordlab.training.settings import Runtime


@dataclass
class ToyJob(Job):
    task = "toy"
    x: float
    seed: int = 0
    text: str = ""
    base: int | None = None  # the x of a run that this one needs
    ending: str = "well"
    gate: str | None = None  # a file to wait for
    meet: int = 0  # wait until this many jobs have started
    events: Path = field(default_factory=lambda: Path("events.jsonl"))

    def settings(self):
        return {"x": self.x, "text": self.text, "ending": self.ending}

    def name(self):
        return f"x{self.x}"

    def labels(self):
        return {"x": self.x}

    def needs(self):
        return [] if self.base is None else [ToyJob(self.base)]

    def check(self):
        if self.ending == "bad_data":
            raise WordLabError("The data has no rows.")
        return Cost(steps=int(100 * self.x), kept_bytes=1_000_000, checkpoint_bytes=5_000_000)

    def run(self, context):
        checkpoint = context.folder.path / "saved"
        if self.gate:
            helper = subprocess.Popen(["sleep", "300"])
            signal.signal(signal.SIGTERM, signal.SIG_IGN if self.ending == "deaf" else _saver(checkpoint))
        self._record(resumed=checkpoint.exists(), helper=helper.pid if self.gate else None)
        while (self.gate and not Path(self.gate).exists()) or self._started() < self.meet:
            time.sleep(0.02)
        if not Path("mended").exists():
            if self.ending == "raises" or self.x == 13:
                raise RuntimeError("CUDA out of memory")
            if self.ending == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
        return Result(-float((self.x - 3) ** 2), {}, {}, "done")

    def _record(self, **more):
        place = {
            name: os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "SLURM_JOB_ID")
        }
        with self.events.open("a") as events:
            events.write(
                json.dumps({"x": self.x, "text": self.text, "pid": os.getpid(), **place, **more}) + "\n"
            )

    def _started(self):
        return len(self.events.read_text().splitlines())


def _saver(checkpoint):
    def save(*_):
        time.sleep(0.3)  # a launcher that does not wait for the save loses it
        checkpoint.touch()
        sys.exit(143)

    return save


def build_job(config):
    if config.ending == "bad_config":
        raise WordLabError("ending must be another.")
    return ToyJob(config.x, config.seed, config.text, config.base, config.ending, config.gate, config.meet)


@hydra.main(config_path=".", config_name="toy", version_base="1.3")
def main(config):
    with Path("mains").open("a") as calls:
        print(config.x, file=calls)
    return run_experiment(config)


if __name__ == "__main__":
    runner.write_environment = lambda *_: None
    experiment.require_usable_gpus = lambda: None
    Runtime.device = SimpleNamespace(type="cpu")
    main()
