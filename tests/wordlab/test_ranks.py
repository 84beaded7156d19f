"""Where a process finds itself: among ranks or alone, and with a GPU or not."""

import os
import subprocess

import pytest
import torch
from hydra import compose, initialize_config_module

from tests.toeic_runs import overrides
from wordlab.core import ranks
from wordlab.launch.experiment import run_experiment
from wordlab.runs.folder import find_runs

STEP = {
    "SLURM_JOB_ID": "7",
    "SLURM_JOB_NAME": "train",
    "SLURM_NODELIST": "localhost",
    "SLURM_NTASKS": "2",
    "SLURM_NTASKS_PER_NODE": "2",
    "SLURM_STEP_NUM_TASKS": "2",
    "SLURM_STEP_NUM_NODES": "1",
    "SLURM_PROCID": "1",
    "SLURM_LOCALID": "1",
    "SLURM_NODEID": "0",
}
TORCHRUN = {"RANK": "5", "LOCAL_RANK": "1", "WORLD_SIZE": "8", "LOCAL_WORLD_SIZE": "4"}


@pytest.fixture
def place(monkeypatch):
    """The rank and the number of ranks that a process takes itself to have."""

    def under(variables):
        monkeypatch.setattr(os, "environ", dict(variables))
        monkeypatch.setattr(ranks, "_run_as_rank", lambda *_: (os.environ["RANK"], os.environ["WORLD_SIZE"]))
        return ranks.run_on_ranks(lambda: "alone", devices=1, gpu=False)

    return under


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ("1", "2")),
        (TORCHRUN, ("5", "8")),
        ({"SLURM_JOB_NAME": "bash"}, "alone"),
        ({"SLURM_JOB_NAME": "interactive"}, "alone"),
        ({"SLURM_PTY_PORT": "4000"}, "alone"),
    ],
)
def test_a_slurm_step_gives_the_ranks_only_if_it_started_them(place, variables, expected):
    assert place(STEP | variables) == expected


@pytest.mark.parametrize(("task", "expected"), [(["sh"], "alone"), (["sh", "-c", "read x; :"], ("1", "2"))])
def test_an_srun_typed_in_an_interactive_shell_still_has_ranks(place, task, expected):
    with subprocess.Popen(task, stdin=subprocess.PIPE) as process:
        assert place(STEP | {"SLURM_JOB_NAME": "interactive", "SLURM_TASK_PID": str(process.pid)}) == expected


def test_a_gpu_that_torch_cannot_use_stops_the_job(tiny_backbone, tmp_path, monkeypatch, caplog):
    def old_driver():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040).")

    def train(accelerator):
        evaluation = ["augment=none", "finetune.epochs=0", f"trainer.accelerator={accelerator}"]
        with initialize_config_module("wordlab_conf.toeic", version_base="1.3"):
            return run_experiment(compose("config", overrides(tiny_backbone(), tmp_path, *evaluation)))

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", old_driver)
    with pytest.raises(SystemExit, match="1"):
        train("auto")
    assert "driver on your system is too old" in caplog.text and "trainer.accelerator=cpu" in caplog.text
    assert not find_runs(tmp_path)
    assert train("cpu") > 0
