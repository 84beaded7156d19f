"""Follows docs/extending.md: its files and commands are taken from the page, and run on tiny backbones."""

import importlib
import itertools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hydra import compose, initialize_config_module

import lcp.cli
import toeic.cli
from tests.toeic_runs import QUICK, weights
from toeic.solver import Solver
from wordlab.errors import WordLabError
from wordlab.launch.experiment import prepare
from wordlab.runs.folder import find_runs

GUIDE = (Path(__file__).parents[1] / "docs/extending.md").read_text()
FILES = dict(re.findall(r"```(?:python|yaml)\n# (mine/\S+)\n(.*?)```", GUIDE, re.DOTALL))
COMMANDS = [
    shlex.split(line)
    for block in re.findall(r"```bash\n(.*?)```", GUIDE, re.DOTALL)
    for line in block.replace("\\\n", "").splitlines()
]
STRATEGY, HEAD, BACKBONE, MEMBER, ENSEMBLE, SOLVE, PREDICT = COMMANDS


class Researcher:
    def __init__(self, folder, backbone):
        self.folder, self.backbone = folder, backbone

    def smaller(self, command):
        few = QUICK[1:] if "toeic.train" in command else ["trainer.accelerator=cpu", "train.epochs=1"]
        return [*command, *few, f"backbone.name={self.backbone}"]

    def jobs(self, command, *more):
        """Each point of the command's sweep, with the user's modules imported afresh as by a new process."""
        self.forget_modules()
        task, place = command[2].removesuffix(".train"), command.index("--config-dir")
        words = [word.split("=") for word in self.smaller(command)[place + 2 :]]
        axes = [[f"{key}={value}" for value in values.split(",")] for key, values in words]
        search = f"hydra.searchpath=[pkg://wordlab_conf.common,file://{self.folder / command[place + 1]}]"
        with initialize_config_module(f"wordlab_conf.{task}", version_base="1.3"):
            return [prepare(compose("config", [*point, *more, search])) for point in itertools.product(*axes)]

    def run(self, command, *more):
        """The command's last point, which is the user's own."""
        job, runner = self.jobs(command, *more)[-1]
        return runner.complete(job)

    def edit(self, name, old, new):
        file = self.folder / "mine" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def forget_modules(self):
        for file in self.folder.glob("mine/*.py"):
            sys.modules.pop(file.stem, None)
        importlib.invalidate_caches()

    def token_caches(self):
        return len(list(self.folder.glob("cache/tokens/*")))


@pytest.fixture
def user(tmp_path, tiny_backbone, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path / "mine")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python misses an edit within the same second
    researcher = Researcher(tmp_path, tiny_backbone())
    yield researcher
    researcher.forget_modules()


def use(tool, command, run):
    assert command[:2] == ["PYTHONPATH=mine", tool.__name__.removesuffix(".cli")]
    return tool.main([str(run.path) if word == "RUN" else word for word in command[2:]])


@pytest.mark.parametrize(
    ("command", "edit", "new_tokens"),
    [
        (STRATEGY, ("banded.py", "(word.tag, ", "("), 1),
        (HEAD, ("per_token.py", "** self.power", "** (self.power / 2)"), 1),
        (BACKBONE, ("shallow.py", "[: self.layers]", "[-self.layers :]"), 0),
        (MEMBER, ("length.py", "len(item.token)", "len(set(item.token))"), 0),
    ],
    ids=["strategy", "head", "backbone", "member"],
)
def test_an_edit_gives_a_new_run_and_leaves_the_built_in_one(user, command, edit, new_tokens):
    def folders():
        return [job.folder(runner.output_dir) for job, runner in user.jobs(command, *one_stage)]

    def predictions(run):
        return [file.read_text() for file in sorted(run.predictions.iterdir())]

    one_stage = [] if command is MEMBER else ["finetune.epochs=0"]
    first = user.run(command, *one_stage)
    built_in, own = folders()
    assert own == first != built_in
    caches = user.token_caches()

    user.edit(*edit)
    second = user.run(command, *one_stage)
    assert second != first and predictions(second) != predictions(first)
    assert user.token_caches() == caches + new_tokens
    assert folders() == [built_in, second]


def test_a_file_that_a_head_reads_renews_its_tokens(user):
    user.edit("per_token.py", "power=1.0", "power=1.0, lexicon='words.txt'")
    for count, word in enumerate(["one", "two"], 1):
        Path("words.txt").write_text(word)
        user.run(HEAD, "finetune.epochs=0")
        assert user.token_caches() == count


def test_a_saved_head_and_backbone_come_back_through_both_stages(user, capsys):
    run = user.run(HEAD, "backbone=shallow")
    assert "first1-pertoken" in run.path.name
    assert {name.split(".")[3] for name in weights(run, "finetune") if ".layer." in name} == {"0"}

    user.forget_modules()
    (user.folder / "mine/shallow.py").unlink()
    head = Solver.load(run.path).head
    assert (type(head).__name__, len(head.encoder.layers)) == ("PerTokenHead", 1)
    assert use(toeic.cli, SOLVE, run) == 0
    assert "sending" in capsys.readouterr().out


def test_a_saved_ensemble_with_the_member_predicts(user, capsys):
    run = user.run(ENSEMBLE, "backbone@backbones.bert=shallow")
    assert "local-first1+local+Length" in run.path.name
    assert {"length", "bert", "roberta", "ensemble"} <= run.metrics()["stages"].keys()
    user.forget_modules()
    assert use(lcp.cli, PREDICT, run) == 0
    assert re.search(r"laconic\t0\.\d+", capsys.readouterr().out)


IN_STEP = "model.config.num_hidden_layers = len(encoder.layer)"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("shallow.py", IN_STEP, "pass"), "lacks"),
        (("shallow.py", IN_STEP, f"{IN_STEP}; encoder.requires_grad_(False)"), "frozen"),
        (("shallow.py", IN_STEP, f"{IN_STEP}; encoder.register_forward_hook(lambda *_: None)"), "hooks"),
        (("shallow.py", IN_STEP, f"{IN_STEP}; encoder.layer[0].attention.self.scaling = 50"), "outputs"),
        (("per_token.py", "self.power = power", "self.encoder.adapter = torch.nn.LayerNorm(2)"), "weights"),
    ],
)
def test_a_change_that_saving_would_lose_is_refused_before_training(user, edit, cause):
    user.edit(*edit)
    with pytest.raises(WordLabError, match=f"saved and loaded: [^.]*{cause}"):
        user.run(HEAD, "backbone=shallow", "augment=none")
    assert not list(user.folder.glob("runs/toeic/*/checkpoints/*"))


@pytest.mark.slow
def test_a_real_sweep_finds_the_modules_in_the_config_folder(user):
    command = [sys.executable, *user.smaller(STRATEGY)[1:]]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {run.record()["labels"]["augment"] for run in find_runs(Path("runs"))} == {"pos", "banded"}
    assert all(runner.is_done(job) for job, runner in user.jobs(STRATEGY))
