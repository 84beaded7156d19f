"""Make tiny runs of every kind with a released commit's code, and record what that code predicts with them.

    python -m tests.stored.build 928b40b format1

It checks the commit out in a temporary folder, so it needs a clone that has it, and writes format1.tar.xz and
format1.json here. Give a new format a new name: if an old one's tests fail, it is the code that must change.
"""

import argparse
import io
import itertools
import json
import logging
import os
import re
import signal
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from unittest import mock

from tests.stored.answers import answers
from tests.stored.inputs import write_backbones, write_data

HERE = Path(__file__).resolve().parent

# Every path is relative, so that the commands work wherever the archive is unpacked.
_COMMON = ["output_dir=runs", "trainer.accelerator=cpu", "trainer.precision=float32"]
_TOEIC = [
    *_COMMON,
    *("data.path=data/questions.jsonl", "data.held_out_share=0.25"),
    *("finetune.batch_size=8", "finetune.learning_rate=3e-2"),
]
_PAIR = [
    *_TOEIC,
    *("head=pair", "backbone.name=backbones/bert", "corpus=files", "corpus.sources=[data/corpus.conllu]"),
    *("augment.size=32", "augmented.batch_size=16", "augmented.learning_rate=1e-2"),
]
_LCP = [*_COMMON, "data=files", *(f"data.{part}=data/{part}.tsv" for part in ("train", "validation", "test"))]
_RECIPE = [
    *("train.epochs=6", "train.batch_size=32", "train.learning_rate=1e-2"),
    *("train.start_at_mean=true", "train.keep=last"),
]
_GAUSSIAN = "stack.members.gaussian"

COMMANDS = {
    "pair": ("toeic", [*_PAIR, "finetune.epochs=30", "finetune.monitor=loss"]),
    "mask": ("toeic", [*_TOEIC, "backbone.name=backbones/roberta", "augment=none", "finetune.epochs=1"]),
    "cascade": (
        "toeic",
        [
            *_TOEIC,
            *("cascade=default", "backbone.name=backbones/modernbert", "augment=none", "finetune.epochs=1"),
            "cascade.first.backbone.name=backbones/roberta",
            "cascade.others.causal.backbone.name=backbones/llama",
        ],
    ),
    "interrupted": ("toeic", [*_PAIR, "finetune.epochs=3"]),
    "member": ("lcp", [*_LCP, *_RECIPE, "member=token", "backbone.name=backbones/modernbert"]),
    "ensemble": (
        "lcp",
        [*_LCP, *_RECIPE, "backbones.bert.name=backbones/bert", "backbones.roberta.name=backbones/roberta"],
    ),
    "svm": ("lcp", [*_LCP, "member=svm", "member.features=60", "member.epsilon=0.05"]),
    "random_forest": ("lcp", [*_LCP, "member=random_forest", "member.features=60", "member.trees=5"]),
    "stack": (
        "lcp",
        [
            *(*_LCP, *_RECIPE, "stack=empty", "stack.folds=2", "backbone.name=backbones/bert"),
            *(f"+member@stack.members.{name}={name}" for name in ("trees", "frozen", "gaussian", "context")),
            *("stack.members.trees.trees=20", "stack.members.frozen.layers=[1,2]"),
            *(f"{_GAUSSIAN}.views.{name}=null" for name in ("bert_large", "roberta", "minilm_window")),
            *(f"{_GAUSSIAN}.views.bert.layers=[1,2]", f"{_GAUSSIAN}.views.bert_window.layers=[1]"),
            *(f"{_GAUSSIAN}.steps=5", f"{_GAUSSIAN}.language_model.name=backbones/llama"),
        ],
    ),
}
_STEPS_BEFORE_INTERRUPTION = 4  # one more than an epoch, so that the checkpoint also has best weights


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("name")
    arguments = parser.parse_args()
    commit = _git("rev-parse", f"{arguments.commit}^{{commit}}").decode().strip()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        checkout, made = _check_out(commit, scratch / "checkout"), scratch / "made"
        made.mkdir()
        # TensorBoard puts the host's name in its files' names.
        with chdir(made), mock.patch("socket.gethostname", return_value="host"):
            write_data(checkout, Path("data"))
            write_backbones(Path("data"), Path("backbones"))
            os.environ["WORDLAB_CACHE"] = str(scratch / "training cache")
            commands = {kind: _run(kind, *command) for kind, command in COMMANDS.items()}
            os.environ["WORDLAB_CACHE"] = str(scratch / "empty cache")
            runs = {run.as_posix(): _record(run) for run in sorted(Path("runs").glob("*/*"))}
        _require_code_from(checkout)
        _pack(made, HERE / f"{arguments.name}.tar.xz", private=[scratch, HERE.parents[1], sys.prefix])
    manifest = {"commit": commit, "commands": commands, "runs": runs}
    # A row of numbers to a line.
    text = re.sub(r"\[[-+\d\s.,e]+\]", lambda row: str(json.loads(row[0])), json.dumps(manifest, indent=2))
    (HERE / f"{arguments.name}.json").write_text(text + "\n", encoding="utf-8")


def _git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=HERE.parents[1])


def _check_out(commit, folder):
    with tarfile.open(fileobj=io.BytesIO(_git("archive", commit))) as archive:
        archive.extractall(folder, filter="data")
    (folder / "conf").rename(folder / "wordlab_conf")  # as it is installed
    sys.path.insert(0, str(folder))
    return folder


def _require_code_from(checkout):
    for name, module in list(sys.modules.items()):
        is_ours = name.partition(".")[0] in ("wordlab", "wordlab_conf", "toeic", "lcp")
        if is_ours and not Path(module.__file__).is_relative_to(checkout):
            raise SystemExit(f"{name} came from {module.__file__}. Import it only after the checkout.")


def _run(kind, task, overrides):
    from hydra import compose, initialize_config_module

    from wordlab.launch.experiment import prepare

    with initialize_config_module(f"wordlab_conf.{task}", version_base="1.3"):
        job, runner = prepare(compose("config", overrides))
    if kind == "interrupted":
        _interrupt(job, runner)
    else:
        runner.complete(job)
    return {"task": task, "overrides": overrides, "run": job.folder(runner.output_dir).path.as_posix()}


def _interrupt(job, runner):
    """As a scheduler does."""
    from torch.optim.optimizer import register_optimizer_step_post_hook

    steps = itertools.count(1)

    def after_step(*_):
        if next(steps) == _STEPS_BEFORE_INTERRUPTION:
            signal.raise_signal(signal.SIGTERM)

    with register_optimizer_step_post_hook(after_step), suppress(SystemExit):
        runner.complete(job)


def _record(run):
    if not (run / "metrics.json").exists():
        return {"state": "interrupted", "score": None, "answers": {}}
    # Each part also answers alone, since a cascade may give one of its judges next to no weight.
    task = run.parent.name
    parts = sorted(file.parent for file in run.rglob("wordlab.json")) if task == "toeic" else []
    given = {
        model.relative_to(run).as_posix(): [
            [round(value, 7) for value in row] for row in answers(task, model)
        ]
        for model in (run, *parts)
    }
    score = json.loads((run / "metrics.json").read_bytes())["score"]
    return {"state": "complete", "score": score, "answers": given}


def _pack(folder, target, private):
    for file in filter(Path.is_file, folder.rglob("*")):
        for path in private:
            if os.fsencode(path) in file.read_bytes():
                raise SystemExit(f"{file.relative_to(folder)} names {path}. Give the run a relative path.")

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    # The largest dictionary, in which each lexical member's copy of the lexicon finds the one before it.
    with tarfile.open(target, "w:xz", preset=9) as archive:
        for part in sorted(folder.iterdir()):
            archive.add(part, part.name, filter=anonymous)


if __name__ == "__main__":
    main()
