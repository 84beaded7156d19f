"""Small TOEIC runs for tests, in this process or as commands."""

import functools
import sys

from hydra import compose, initialize_config_module

from toeic.datamodule import SAMPLE_FILE
from toeic.reading import read_questions
from wordlab.launch.experiment import prepare

QUICK = [
    "experiment=sample",
    "trainer.accelerator=cpu",
    "trainer.precision=float32",
    "augment.size=48",
    "finetune.epochs=1",
    "finetune.batch_size=64",
]


@functools.cache
def sample_questions():
    return read_questions(SAMPLE_FILE).records


def overrides(backbone, output_dir, *more):
    return [*QUICK, f"backbone.name={backbone}", f"output_dir={output_dir}", *more]


def job_and_runner(arguments):
    with initialize_config_module("wordlab_conf.toeic", version_base="1.3"):
        return prepare(compose("config", arguments))


def run(backbone, output_dir, *more):
    job, runner = job_and_runner(overrides(backbone, output_dir, *more))
    return runner.complete(job)


def command(backbone, output_dir, *more):
    return [sys.executable, "-m", "toeic.train", *overrides(backbone, output_dir, *more)]


def weights(folder, stage):
    from safetensors.torch import load_file

    files = sorted((folder.models / stage).glob("*.safetensors"))
    return {name: weight for file in files for name, weight in load_file(file).items()}
