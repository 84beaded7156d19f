"""Every config composes, and the grids hold what the paper states."""

import os
import re
import subprocess
import sys
from importlib.resources import files

import pytest
from omegaconf import OmegaConf

from tests.reports import compose, grid, job, without_downloads

CONF = files("wordlab_conf.toeic")
RATES = {
    "google-bert/bert-large-uncased": 3e-5,
    "FacebookAI/roberta-large": 1e-5,
    "google/electra-large-discriminator": 1e-5,
}
NEEDED = {"augment=file": ["augment.path=a.jsonl"], "corpus=files": ["corpus.sources=[a.txt]"]}
CHOICES = sorted(
    f"{group}={file.name.removesuffix('.yaml')}"
    for group in ("augment", "cascade", "corpus", "data", "experiment", "head")
    for file in (CONF / group).iterdir()
)


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    without_downloads(monkeypatch)


def axes(experiment):
    params = compose("toeic", f"experiment={experiment}").hydra.sweeper.params
    return {key: values.split(",") for key, values in params.items()}


@pytest.mark.parametrize("choice", CHOICES)
def test_every_config_gives_a_job(choice):
    if choice == "experiment=optuna":
        pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    assert job("toeic", choice, *NEEDED.get(choice, [])).task == "toeic"


def test_the_best_run_has_the_papers_settings():
    config = compose("toeic", "experiment=bertoeic")
    assert config.backbone.name == "google/electra-large-discriminator"
    assert (config.head._target_, config.head.max_length) == ("toeic.heads.PairHead", 64)
    assert (config.augment.strategy._target_, config.augment.size) == (
        "toeic.augment.MixedStrategy",
        1_450_000,
    )
    assert (config.data.bank, config.data.drop_repeats) == ("kaggle", False)
    assert "wikipedia" in config.corpus.sources[0]
    for stage in (config.augmented, config.finetune):
        assert (stage.epochs, stage.batch_size, stage.learning_rate) == (50, 64, 1e-5)
        # Stopping must wait for a whole pass over the questions, and for the warm-up.
        assert stage.validate_every is None
        assert stage.warmup * stage.epochs < stage.patience


@pytest.mark.parametrize("experiment", ["table5", "figure3", "learning_rates"])
def test_a_grid_changes_the_best_run_only_along_its_axes(experiment):
    def settings(name):
        config = compose("toeic", f"experiment={name}")
        return {key: value for key, value in OmegaConf.to_container(config).items() if key != "hydra"}

    assert settings(experiment) == settings("bertoeic")


def test_the_axes_are_the_papers():
    strategies = ["random", "pos", "lemma", "mixed"]
    models = {"backbone": axes("table5")["backbone"]}
    jobs = [job("toeic", "experiment=table5", f"backbone={name}") for name in models["backbone"]]
    assert {one.start.backbone.name: one.finetune.learning_rate for one in jobs} == RATES
    assert {one.start.backbone.name: one.augmented.stage.learning_rate for one in jobs} == RATES
    assert axes("table5") == models | {"augment": ["none", *strategies]}
    sizes = ["100000", "200000", "400000", "800000", "1450000"]
    assert axes("figure3") == models | {"augment": strategies, "augment.size": sizes}
    rates = ["1e-5", "3e-5", "5e-5"]
    assert axes("learning_rates") == models | {"augment": ["none"], "backbone.learning_rate": rates}


@pytest.mark.parametrize(
    ("experiment", "count"),
    {
        **{"table5": 15, "figure3": 60, "learning_rates": 9},
        **{"table5_small": 5, "figure3_small": 12, "learning_rates_small": 3},
    }.items(),
)
def test_a_grid_sweeps_without_m_and_has_its_command_on_top(experiment, count):
    assert len(grid("toeic", experiment)) == count
    assert compose("toeic", f"experiment={experiment}").hydra.mode.name == "MULTIRUN"
    command = (CONF / "experiment" / f"{experiment}.yaml").read_text().splitlines()[1]
    assert command == f"# python -m toeic.train -m experiment={experiment}"


@pytest.mark.parametrize(("twin", "single"), [("", "bertoeic"), ("_small", "small")])
def test_grids_share_the_runs_in_which_they_coincide(twin, single, tmp_path):
    def folder(overrides):
        return job("toeic", *overrides).folder(tmp_path)

    table5, figure3, rates = (grid("toeic", name + twin) for name in ("table5", "figure3", "learning_rates"))
    assert folder(table5[-1]) == folder([f"experiment={single}"])
    assert folder([*table5[-1], "finetune.epochs=0"]) == folder([*figure3[-1], "finetune.epochs=0"])
    assert [folder(table5[0]) == folder(point) for point in rates].count(True) == 1


@pytest.mark.slow
def test_the_command_line_replaces_an_axis_and_adds_seeds(tiny_backbone, tmp_path):
    command = [
        sys.executable,
        "-m",
        "toeic.train",
        "experiment=table5",
        "dry_run=true",
        f"output_dir={tmp_path}",
    ]
    command += ["backbone=bert_tiny", f"backbone.name={tiny_backbone()}", "seed=0,1"]
    command += ["data=sample", "corpus=sample", "augment.size=50"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 0, done.stderr
    jobs = re.findall(r"augment=(\w+) seed=(\d)", done.stdout)
    assert sorted(jobs) == sorted(
        (kind, seed) for kind in ("none", "random", "pos", "lemma", "mixed") for seed in "01"
    )
