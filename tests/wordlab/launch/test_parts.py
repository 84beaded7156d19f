"""Choosing Lightning's parts from the command line."""

import csv
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback

import toeic
from tests.lcp.lcp_runs import job_of
from tests.toeic_runs import job_and_runner, overrides, run, weights
from wordlab.errors import WordLabError
from wordlab.runs.folder import find_runs

HERE = "tests.wordlab.launch.test_parts"
STOCK = "pytorch_lightning.callbacks"


class Noting(Callback):
    events = []  # noqa: RUF012

    def __init__(self, stage):
        self.stage = stage

    def on_train_start(self, trainer, module):
        self.events.append((self.stage, type(module).__name__, type(trainer.optimizers[0]).__name__))

    def on_test_end(self, trainer, module):
        self.events.append((self.stage, "test/accuracy" in trainer.callback_metrics))


class Unmoved(toeic.ToeicModule):
    def loss(self, scores, answers):
        return 0 * scores.sum()


class Shifted(toeic.ToeicModule):
    def forward(self, inputs):
        return super().forward(inputs) + torch.arange(5)


def name_of(*words):
    return job_and_runner(["experiment=sample", *words])[0].folder(Path())


def test_whatever_may_change_the_result_names_the_run():
    changes = [
        [],
        ["optimizer=sgd"],
        ["optimizer=sgd", "optimizer.momentum=0.5"],
        ["+optimizer.eps=1e-6"],
        ["scheduler=cosine"],
        ["+trainer.limit_train_batches=20"],
        ["+trainer.limit_train_batches=20", "trainer.accumulate=2"],
        ["+trainer.gradient_clip_val=null"],
        ["+trainer.accumulate_grad_batches=2"],
        ["trainer.fast_dev_run=true"],
        [f"+callbacks.mine._target_={HERE}.Noting"],
        [f"+callbacks.stop={{_target_:{STOCK}.EarlyStopping,monitor:val/loss}}"],
        [f"module._target_={HERE}.Unmoved"],
    ]
    assert len({name_of(*words) for words in changes}) == len(changes)


@pytest.mark.parametrize(
    "word",
    [
        "logger=csv",
        "logger=none",
        "callbacks=none",
        f"callbacks.progress._target_={STOCK}.TQDMProgressBar",
        "trainer.devices=2",
        "trainer.devices=auto",
        "trainer.precision=16-mixed",
        "trainer.precision=32",
        "trainer.accumulate=2",
        "+trainer.strategy=ddp",
        "+trainer.profiler=simple",
    ],
)
def test_loggers_devices_and_precision_do_not(word):
    assert name_of(word) == name_of()


def test_only_the_members_that_use_a_trainer_are_named_by_its_parts():
    def changes(member):
        plain, other = (job_of("data=sample", f"member={member}", *more) for more in ([], ["optimizer=sgd"]))
        return plain.folder(Path()) != other.folder(Path())

    assert changes("token") and not changes("svm")


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("+trainer.limit_train_batch=2", "Did you mean trainer.limit_train_batches"),
        ("+optimizer.momentum=0.9", "no setting called optimizer.momentum"),
        ("+optimizer.lr=0.1", "set finetune.learning_rate"),
        ("+module.smothing=0.2", "no setting called module.smothing"),
        (f"module._target_={HERE}.Shifted", "a saved model would lose"),
        ("+module.learning_rate=0.2", "set by other keys"),
        (f"+callbacks.mean._target_={STOCK}.WeightAveraging", "Keep the last ones"),
        ("+data.batch_size=8", "set finetune.batch_size"),
        ("+trainer.strategy=ddp_spawn", "starts the ranks itself"),
        ("trainer.devices=[0,1]", "CUDA_VISIBLE_DEVICES picks them"),
        ("module._target_=lcp.ComplexityModule", "subclass of ToeicModule"),
        (f"+callbacks._target_={HERE}.Noting", "no setting|has a name"),
        ("+callbacks.mine.patience=2", "needs a _target_"),
        ("+trainer.limit_train_batches=-3", "Lightning cannot train so"),
    ],
)
def test_what_cannot_work_is_named(tiny_backbone, tmp_path, word, message):
    with pytest.raises(WordLabError, match=message):
        run(tiny_backbone(), tmp_path, "augment=none", word)


def test_a_users_module_optimiser_and_callback_serve_every_stage(tiny_backbone, tmp_path):
    own = [f"+callbacks.mine._target_={HERE}.Noting", f"module._target_={HERE}.Unmoved", "optimizer=sgd"]
    still = ["augmented.weight_decay=0", "finetune.weight_decay=0", "+finetune.keep=last"]
    sys.modules[HERE].Noting.events.clear()
    folder = run(tiny_backbone(), tmp_path, *own, *still)
    expected = [
        event for stage in ("augmented", "finetune") for event in [(stage, "Unmoved", "SGD"), (stage, True)]
    ]
    assert sys.modules[HERE].Noting.events == expected
    first, second = (weights(folder, stage) for stage in ("augmented", "finetune"))
    torch.testing.assert_close(first | {"temperature": 0}, second | {"temperature": 0}, atol=0, rtol=0)


@pytest.mark.parametrize(
    "words",
    [
        ["optimizer=adafactor", "scheduler=constant"],
        ["scheduler._target_=torch.optim.lr_scheduler.ReduceLROnPlateau", "logger=none", "callbacks=none"],
        ["scheduler._target_=torch.optim.lr_scheduler.OneCycleLR", "+scheduler.max_lr=1e-3"],
        [
            "+trainer.enable_progress_bar=false",
            "+trainer.logger=false",
            "+trainer.enable_checkpointing=false",
        ],
        ["trainer.precision=bf16-true", "+trainer.num_sanity_val_steps=1", "+trainer.limit_test_batches=1"],
    ],
    ids=lambda words: words[0],
)
def test_other_parts_train_and_the_whole_test_is_scored(tiny_backbone, tmp_path, words):
    metrics = run(tiny_backbone(), tmp_path, "augment=none", *words).metrics()
    assert (metrics["details"]["finetune"]["steps"], metrics["stages"]["finetune"]["test"]["count"]) == (
        3,
        90,
    )


@pytest.mark.parametrize(("words", "is_fused"), [([], True), (["+optimizer.fused=false"], False)])
def test_adamw_is_fused_and_clips_in_its_own_pass(tiny_backbone, tmp_path, monkeypatch, words, is_fused):
    seen = []
    monkeypatch.setattr(
        toeic.ToeicModule, "on_train_end", lambda module: seen.extend(module.trainer.optimizers)
    )
    run(tiny_backbone(), tmp_path, "augment=none", *words)
    assert seen[0].defaults["fused"] is is_fused and hasattr(seen[0], "grad_scale") is is_fused


def test_a_stock_checkpoint_lies_in_the_run_and_loads(tiny_backbone, tmp_path):
    folder = run(tiny_backbone(), tmp_path, "head=pair", f"+callbacks.last._target_={STOCK}.ModelCheckpoint")
    (saved,) = folder.path.glob("callbacks/last/finetune/*.ckpt")
    assert type(toeic.ToeicModule.load_from_checkpoint(saved, weights_only=True).model).__name__ == "PairHead"


def test_a_debugging_run_always_runs_and_is_never_the_finished_one(tiny_backbone, tmp_path):
    first = run(tiny_backbone(), tmp_path, "trainer.fast_dev_run=true")
    created = first.record()["created"]
    assert [first.metrics()["details"][stage]["steps"] for stage in ("augmented", "finetune")] == [1, 1]
    assert run(tiny_backbone(), tmp_path, "trainer.fast_dev_run=true").record()["created"] > created
    job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path))
    assert len(runner.pending(job)) == 2 and find_runs(tmp_path) == []


def test_the_csv_logger_writes_in_the_run_alone(tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = run(tiny_backbone(), tmp_path / "runs", "logger=csv")
    for stage, splits in folder.metrics()["stages"].items():
        with (folder.path / f"csv/{stage}/version_0/metrics.csv").open() as file:
            *_, last = csv.DictReader(file)
        assert float(last["test/accuracy"]) == pytest.approx(splits["test"]["accuracy"])
    assert not folder.tensorboard.exists() and [path.name for path in tmp_path.iterdir()] == ["runs"]


@pytest.mark.slow
def test_wandb_and_mlflow_log_each_stage_offline(tiny_backbone, tmp_path, monkeypatch):
    for name in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    (work := tmp_path / "work").mkdir()
    words = overrides(tiny_backbone(), "runs", "logger=[wandb,mlflow]", "logger.wandb.offline=true")
    subprocess.run([sys.executable, "-m", "toeic.train", *words], cwd=work, check=True)
    assert [path.name for path in work.iterdir()] == ["runs"]
    for folder in find_runs(work / "runs"):
        stage, splits = folder.metrics()["stages"].popitem()
        (logged,) = folder.path.glob(f"wandb/{stage}/wandb/offline-run-*/*.wandb")
        assert b"val/accuracy" in logged.read_bytes()
        store = sqlite3.connect(folder.path / f"mlflow/{stage}/mlflow.db")
        ((accuracy,),) = store.execute("select value from metrics where key = 'test/accuracy'")
        assert accuracy == pytest.approx(splits["test"]["accuracy"])
        assert ("finetune/batch_size", "64") in store.execute("select key, value from params")
