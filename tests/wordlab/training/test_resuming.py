"""Runs that are stopped, killed or starved of disk, and runs on two ranks."""

import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
from omegaconf import OmegaConf
from pytorch_lightning import Callback
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.reports import compose
from tests.toeic_runs import command, job_and_runner, overrides, run, weights
from toeic.module import ToeicModule
from wordlab.errors import WordLabError
from wordlab.launch.experiment import run_experiment
from wordlab.runs.folder import State, find_runs

SETTINGS = [
    "head=pair",
    "augmented.epochs=2",
    "augmented.validate_every=2",
    "augmented.learning_rate=1e-2",
    "finetune.epochs=2",
    "finetune.learning_rate=1e-2",
    "trainer.checkpoint_minutes=0",
    "trainer.log_every=1",
]


@pytest.fixture(scope="module")
def unbroken(tiny_backbone, tmp_path_factory):
    return run(tiny_backbone(), tmp_path_factory.mktemp("unbroken"), *SETTINGS)


def assert_same_run(actual, expected):
    assert actual.metrics()["stages"] == expected.metrics()["stages"]
    for stage in ("augmented", "finetune"):
        torch.testing.assert_close(weights(actual, stage), weights(expected, stage), atol=0, rtol=0)
        assert losses(actual, stage) == losses(expected, stage)
    assert not actual.checkpoints.exists() and not list(actual.path.rglob(".unfinished*"))


def losses(folder, stage):
    return [
        (point.step, point.value)
        for point in EventAccumulator(str(folder.tensorboard / stage)).Reload().Scalars("train/loss")
    ]


def at_pass(monkeypatch, number, action):
    """Call `action` in the given training pass from now, and count the passes."""
    passes, training_step = [], ToeicModule.training_step

    def counted(self, batch, batch_idx):
        passes.append(None)
        if len(passes) == number:
            action()
        return training_step(self, batch, batch_idx)

    monkeypatch.setattr(ToeicModule, "training_step", counted)
    return passes


def crash():
    raise RuntimeError("the node fell over")


@pytest.mark.parametrize("number", [2, 4, 7, 12])  # each stage has six steps
def test_a_crashed_run_goes_on_to_the_same_weights(tiny_backbone, unbroken, tmp_path, monkeypatch, number):
    passes = at_pass(monkeypatch, number, crash)
    with pytest.raises(RuntimeError):
        run(tiny_backbone(), tmp_path, *SETTINGS)
    assert "the node fell over" in find_runs(tmp_path)[0].error()
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)
    assert len(passes) == 13


class Decay(Callback):
    epochs = 0

    def on_train_epoch_start(self, trainer, module):
        self.epochs += 1

    def on_before_optimizer_step(self, trainer, module, optimizer):
        optimizer.param_groups[0]["weight_decay"] = self.epochs

    def state_dict(self):
        return {"epochs": self.epochs}

    def load_state_dict(self, state):
        self.epochs = state["epochs"]


PLATEAU = ["scheduler._target_=torch.optim.lr_scheduler.ReduceLROnPlateau"]
STOPPER = "+callbacks.stop={_target_:pytorch_lightning.callbacks.EarlyStopping,monitor:val/loss,min_delta:9}"


@pytest.mark.parametrize(
    "more",
    [
        ["trainer.workers=1", "optimizer=sgd", "scheduler=cosine"],
        ["+trainer.max_steps=8"],
        ["+trainer.limit_train_batches=2"],
        [STOPPER, "finetune.epochs=6"],
        ["finetune.patience=2", "finetune.validate_every=2", "head=mask"],
        [*PLATEAU, "+scheduler.patience=0", "+scheduler.threshold=0.9"],
        ["+trainer.reload_dataloaders_every_n_epochs=1", f"+callbacks.decay._target_={__name__}.Decay"],
    ],
    ids=["workers", "max_steps", "limit", "a callback's state", "patience", "plateau", "reloading"],
)
def test_a_run_that_crashes_before_every_step_ends_as_an_unbroken_one(
    tiny_backbone, tmp_path, monkeypatch, more
):
    settings = [*SETTINGS, "augment=none", "finetune.epochs=3", *more]
    whole = run(tiny_backbone(), tmp_path / "whole", *settings)
    steps = whole.metrics()["details"]["finetune"]["steps"]
    for _ in range(steps - 1):
        with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="fell over"):
            at_pass(patch, 2, crash)
            run(tiny_backbone(), tmp_path / "broken", *settings)
    broken = run(tiny_backbone(), tmp_path / "broken", *settings)
    assert broken.metrics()["details"] == whole.metrics()["details"]
    assert [loss for _, loss in losses(broken, "finetune")] == [loss for _, loss in losses(whole, "finetune")]
    torch.testing.assert_close(weights(broken, "finetune"), weights(whole, "finetune"), atol=0, rtol=0)


def test_a_run_that_ran_out_of_memory_goes_on_with_more_passes(without_dropout, tmp_path, monkeypatch):
    settings = [*SETTINGS, "augment=none", "finetune.learning_rate=1e-3"]
    whole = run(without_dropout, tmp_path / "whole", *settings)
    at_pass(monkeypatch, 5, crash)
    with pytest.raises(RuntimeError):
        run(without_dropout, tmp_path, *settings)
    resumed = run(without_dropout, tmp_path, *settings, "trainer.accumulate=3")
    assert dict(losses(resumed, "finetune")) == pytest.approx(dict(losses(whole, "finetune")), abs=1e-5)


@pytest.mark.parametrize("number", [8, 12])
def test_sigterm_saves_and_is_no_success(tiny_backbone, unbroken, tmp_path, monkeypatch, number):
    passes = at_pass(monkeypatch, number, lambda: os.kill(os.getpid(), signal.SIGTERM))
    with pytest.raises(SystemExit) as stop:
        run(tiny_backbone(), tmp_path, *SETTINGS, "trainer.checkpoint_minutes=60")
    assert stop.value.code == 143
    assert {folder.state() for folder in find_runs(tmp_path)} == {State.COMPLETE, State.INTERRUPTED}
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)
    assert len(passes) == 12


def test_ctrl_c_saves_says_how_to_go_on_and_exits_with_130(
    tiny_backbone, unbroken, tmp_path, monkeypatch, caplog
):
    handler = signal.getsignal(signal.SIGINT)
    passes = at_pass(monkeypatch, 8, lambda: os.kill(os.getpid(), signal.SIGINT))
    config = compose(
        "toeic", *overrides(tiny_backbone(), tmp_path, *SETTINGS, "trainer.checkpoint_minutes=60")
    )
    with pytest.raises(SystemExit) as stop:
        run_experiment(OmegaConf.masked_copy(config, [key for key in config if key != "hydra"]))
    assert stop.value.code == 130 and "The same command goes on" in caplog.text
    assert signal.getsignal(signal.SIGINT) is handler
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)
    assert len(passes) == 12


def test_a_full_disk_keeps_the_last_good_checkpoint(tiny_backbone, unbroken, tmp_path, monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    passes = at_pass(monkeypatch, 5, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1])))
    try:
        with pytest.raises(WordLabError, match="disk is full"):
            run(tiny_backbone(), tmp_path, *SETTINGS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)
    assert len(passes) == 13


def test_a_loss_that_turns_nan_fails_the_run(tiny_backbone, tmp_path):
    with pytest.raises(WordLabError, match="loss became nan"):
        run(tiny_backbone(), tmp_path, "augment=none", "finetune.learning_rate=1e30")
    assert [folder.state() for folder in find_runs(tmp_path)] == [State.FAILED]


def test_force_trains_both_stages_again_but_only_once(tiny_backbone, tmp_path, monkeypatch):
    job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path, *SETTINGS))
    runner.complete(job)
    passes = at_pass(monkeypatch, 0, crash)
    runner.complete(job)
    assert len(passes) == 0
    forced = replace(runner, redo_before=time.time())
    assert forced.complete(job) == forced.complete(job)
    assert len(passes) == 12


@pytest.mark.slow
def test_kill_9_during_a_save_between_the_stages_and_inside_an_epoch(tiny_backbone, unbroken, tmp_path):
    arguments = command(tiny_backbone(), tmp_path, *SETTINGS)
    for sign in ("checkpoints/.unfinished-*", "metrics.json", "checkpoints/finetune.ckpt"):
        with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
            while not list(tmp_path.glob(f"toeic/*/{sign}")):
                assert process.poll() is None
                time.sleep(0.001)
            process.kill()
        assert State.INTERRUPTED in {folder.state() for folder in find_runs(tmp_path)}
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)


# Its first rank is slow to save, and its launcher quick to kill what is left once a rank has ended.
SLOW_DISK = """
import time, torch.multiprocessing as mp
from toeic.train import main
from wordlab.training.callbacks import resuming

save = resuming.AtomicCheckpointIO.save_checkpoint
resuming.AtomicCheckpointIO.save_checkpoint = lambda *given, **_: time.sleep(8) or save(*given)
# No validation leads to a save, so that only the signal does.
resuming.Resuming.on_validation_start = lambda *_: None
mp.ProcessContext._join_procs_with_timeout = lambda *_: None
if __name__ == "__main__":
    main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "send"), [(signal.SIGTERM, os.kill), (signal.SIGINT, os.killpg)])
def test_the_ranks_wait_for_the_first_to_save(tiny_backbone, tmp_path, stop, send):
    (script := tmp_path / "slow_disk.py").write_text(SLOW_DISK)
    endless = ["augment=none", "finetune.epochs=9999", "finetune.patience=null", "trainer.devices=2"]
    arguments = [sys.executable, script, *overrides(tiny_backbone(), tmp_path, "head=pair", *endless)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stderr if "finetune, step 3" in line)
        send(process.pid, stop)
        said = process.communicate(timeout=100)[1]
    (folder,) = find_runs(tmp_path)
    assert process.returncode == 128 + stop
    assert folder.state() is State.INTERRUPTED and "Traceback" not in said
    assert torch.load(folder.checkpoints / "finetune.ckpt")["global_step"] >= 3


@pytest.mark.slow
def test_two_processes_never_write_one_run(tiny_backbone, unbroken, tmp_path):
    arguments = command(tiny_backbone(), tmp_path, *SETTINGS)
    processes = [subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    logs = sorted((process.communicate()[1] for process in processes), key=lambda log: "Running" in log)
    assert [process.returncode for process in processes] == [0, 0]
    assert "Already complete" in logs[0] and "Running" not in logs[0]
    assert_same_run(run(tiny_backbone(), tmp_path, *SETTINGS), unbroken)


@pytest.mark.slow
def test_two_ranks_give_the_metrics_of_one_on_counts_that_do_not_divide(without_dropout, tmp_path):
    settings = ["head=pair", "data.held_out_share=0.247", "augment.size=49", "finetune.learning_rate=1e-3"]
    one = run(without_dropout, tmp_path / "one", *settings)
    subprocess.run(command(without_dropout, tmp_path / "two", *settings, "trainer.devices=2"), check=True)
    (two,) = (folder for folder in find_runs(tmp_path / "two") if folder.path.name == one.path.name)
    assert '"ranks": 2' in (two.path / "environment.json").read_text()
    for stage, splits in one.metrics()["stages"].items():
        assert dict(losses(two, stage)) == pytest.approx(dict(losses(one, stage)), abs=1e-5)
        for split, metrics in splits.items():
            assert two.metrics()["stages"][stage][split]["by_type"] == metrics["by_type"]
            assert metrics["count"] == 89
            for ours, theirs in zip(
                two.read_predictions(stage, split), one.read_predictions(stage, split), strict=True
            ):
                assert ours["probabilities"] == pytest.approx(theirs["probabilities"], abs=1e-4)
