"""The scripts and commands of docs/lightning.md."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import torch
from hydra import compose, initialize_config_module
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.toeic_runs import QUICK
from wordlab.launch.experiment import prepare

PAGE = (Path(__file__).parents[1] / "docs/lightning.md").read_text()
FILES = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
COMMANDS = [
    shlex.split(line)
    for block in re.findall(r"```bash\n(.*?)```", PAGE, re.DOTALL)
    for line in block.replace("\\\n", "").splitlines()
]


@pytest.fixture(autouse=True)
def in_a_readers_folder(tmp_path, tiny_backbone, monkeypatch):
    (tmp_path / "mine").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text.replace("google/bert_uncased_L-2_H-128_A-2", str(tiny_backbone())))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "mine")
    monkeypatch.setenv("PL_GLOBAL_SEED", "0")  # so that the scripts' own is undone


def test_the_bertoeic_script():
    assert len(FILES["bertoeic.py"].splitlines()) < 25
    left = runpy.run_path("bertoeic.py")
    trainer, real = left["trainer"], left["real"]
    accuracy = trainer.callback_metrics["test/accuracy"].item()
    chosen = torch.cat(trainer.predict(left["model"], real)).argmax(1).tolist()
    right = [question.answer == own for question, own in zip(real.splits.tests["test"], chosen, strict=True)]
    assert accuracy == pytest.approx(sum(right) / len(right))
    (validated,) = trainer.validate(left["model"], real)
    assert validated["val/accuracy"] == left["best"].best_model_score


def test_the_just_blue_script():
    assert len(FILES["just_blue.py"].splitlines()) < 25
    left = runpy.run_path("just_blue.py")
    token, sentence = (torch.cat(left["Trainer"]().predict(one, left["words"])) for one in left["pairs"][0])
    torch.testing.assert_close(torch.cat(left["predictions"]), 0.8 * token + 0.2 * sentence)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[-1])
def test_a_command(command, tiny_backbone):
    task, words = command[2].removesuffix(".train"), [word for word in command if "=" in word]
    few = QUICK[1:] if task == "toeic" else ["train.epochs=1"]
    with initialize_config_module(f"wordlab_conf.{task}", version_base="1.3"):
        job, runner = prepare(compose("config", [*words, *few, f"backbone.name={tiny_backbone()}"]))
    folder = runner.complete(job)
    assert folder.metrics()["stages"]
    if "GradientNorm" in command[-1]:
        assert EventAccumulator(str(folder.tensorboard / "member")).Reload().Scalars("train/gradient_norm")
