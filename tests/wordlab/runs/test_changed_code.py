"""Runs and caches follow the code that shapes them, and no other."""

import importlib
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import wordlab
from tests.lcp.lcp_runs import job_of
from tests.toeic_runs import command, job_and_runner, overrides
from toeic.augment import Corpus
from wordlab.core import imported
from wordlab.core.atomic import write_json
from wordlab.core.cache import cache_folder
from wordlab.core.source import definitions
from wordlab.errors import WordLabError
from wordlab.runs.folder import State, find_runs
from wordlab.runs.old_code import notice

ROOT = Path(wordlab.__file__).parents[1]
MASK = ("toeic.heads.mask", "self.length_bonus = length_bonus", "self.length_bonus = -length_bonus")
POS = ("toeic.augment.strategies", "return [word.tag] if", "return [word.tag[:2]] if")
SVM = ("lcp.members.baselines", "class SvmMember(", "@print\nclass SvmMember(")
OPTIMISER = ("wordlab.training.optimization", '"fused": True', '"fused": True, "eps": 1e-6')


@pytest.fixture
def edit(monkeypatch):
    """Make this process believe that it imported an edited file."""

    def apply(name, old, new):
        file = importlib.import_module(name).__file__
        source = imported.source_of(Path(file))
        assert old.encode() in source
        monkeypatch.setitem(imported._sources, file, source.replace(old.encode(), new.encode()))

    return apply


def names():
    toeic = {
        "mask": ["head=mask", "augment=none"],
        "pair": ["head=pair", "augment=none"],
        "pos": ["head=pair", "augment=pos"],
        "mixed": ["head=pair", "augment=mixed"],
        "lemma": ["head=pair", "augment=lemma"],
    }
    jobs = {name: job_and_runner(["experiment=sample", *more])[0] for name, more in toeic.items()}
    jobs |= {member: job_of("experiment=sample", f"member={member}") for member in ("svm", "token")}
    return {name: job.folder(Path()) for name, job in jobs.items()}


@pytest.fixture(scope="module")
def before():
    return names()


@pytest.mark.parametrize(
    ("change", "renamed"),
    [
        (MASK, "mask"),
        (POS, "pos mixed"),
        (SVM, "svm"),
        (OPTIMISER, "mask pair pos mixed lemma token"),
        (
            ("wordlab.models.packing", "register(PACKED_ATTENTION, _packed", "register('x', _packed"),
            "mask pair pos mixed lemma token",
        ),
        (
            ("toeic.module", "import cross_entropy", "import nll_loss as cross_entropy"),
            "mask pair pos mixed lemma",
        ),
        (("toeic.heads.mask", '"""Puts one mask', '# A remark.\n\n    """It puts one mask'), ""),
        (("wordlab.training.callbacks.resuming", "Saving a checkpoint.", "Saving."), ""),
        (("toeic.report.paper", '"96.14"', '"96.15"'), ""),
        (("wordlab.launch.local", "save_seconds: float = 60", "save_seconds: float = 9"), ""),
    ],
)
def test_an_edit_renames_just_the_runs_that_it_can_change(before, edit, change, renamed):
    edit(*change)
    assert {name for name, folder in names().items() if folder != before[name]} == set(renamed.split())


def test_layout_is_no_change_but_the_type_of_a_number_is():
    def digest(source):
        return definitions(source.encode(), None)["f"].digest

    plain = digest("def f(a): return (a, 1, 'x')")
    assert digest('def f(\n  a,\n):\n  """Why."""\n  return a, 1, "x"  # so') == plain
    assert digest("def f(a): return (a, 1.0, 'x')") != plain


def test_the_tagged_corpus_follows_the_code_that_indexes_it(edit):
    first = Corpus(["sample"]).tagged().folder
    edit(*POS)
    assert Corpus(["sample"]).tagged().folder == first
    edit("toeic.augment.tagged", "digest_size=8", "digest_size=8, key=b'x'")
    assert Corpus(["sample"]).tagged().folder != first


def test_new_code_says_so_gets_new_tokens_and_can_accept_the_old_runs(tiny_backbone, tmp_path, edit):
    def prepared(*more):
        return job_and_runner(overrides(tiny_backbone(), tmp_path, *more))

    def tokens():
        return set((cache_folder() / "tokens").iterdir())

    job, runner = prepared("finetune.epochs=0")
    old, old_tokens = runner.complete(job), tokens()
    edit(*MASK)

    job, runner = prepared("finetune.epochs=0")
    assert not runner.is_done(job)
    told = notice(runner.old_runs(job), accepted=False)
    assert all(part in told for part in (old.path.name, "in toeic/heads/mask.py.", "accept_old_code=true"))
    assert replace(runner, accept_old_code=True).complete(job) == old

    # A second stage on the accepted first one is never taken for a run of today's code alone.
    both, accepting = prepared("accept_old_code=true")
    built_on_old = accepting.complete(both)
    assert built_on_old.record()["needs"] == [old.path.name]
    assert accepting.is_done(both) and not runner.is_done(both)

    assert tokens() == old_tokens
    new = runner.complete(job)
    assert new != old and old.state() is State.COMPLETE and len(tokens() - old_tokens) == 1
    assert accepting.complete(job) == new and not runner.old_runs(job)


def test_a_run_from_before_a_new_setting_is_named_but_never_accepted(tiny_backbone, tmp_path, edit):
    evaluation = overrides(
        tiny_backbone(), tmp_path, "augment=none", "finetune.epochs=0", "accept_old_code=true"
    )
    job, runner = job_and_runner(evaluation)
    old = runner.complete(job)
    record = old.record()
    del record["settings"]["start"]["factory"]["length_bonus"]
    write_json(old.record_file, record)
    edit(*MASK)
    job, runner = job_and_runner(evaluation)
    told = notice(runner.old_runs(job), accepted=True)
    assert not runner.is_done(job) and "mask.py" in told and "setting length_bonus" in told


def test_a_process_that_has_other_code_than_the_job_was_named_by_stops(tiny_backbone, tmp_path, edit):
    job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path))
    assert not runner.is_done(job)
    edit(*MASK)
    with pytest.raises(WordLabError, match=r"mask\.py changed while this command was starting"):
        runner.complete(job)


def test_the_tokens_follow_the_code_that_picks_the_questions(tiny_backbone, tmp_path, edit):
    def tokens_after_a_run():
        job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path, "finetune.epochs=0"))
        runner.complete(job)
        return set((cache_folder() / "tokens").iterdir())

    first = tokens_after_a_run()
    edit("toeic.datamodule", "source.questions(self.real, self.seed)", "source.questions(self.real, 1)")
    assert tokens_after_a_run() > first


@pytest.mark.slow
def test_an_edit_in_a_clone_is_announced_and_changes_the_result(tiny_backbone, tmp_path):
    clone = tmp_path / "clone"
    for package in ("toeic", "wordlab"):
        shutil.copytree(ROOT / package, clone / package, ignore=shutil.ignore_patterns("__pycache__"))

    def train(*more):
        arguments = command(tiny_backbone(), tmp_path / "runs", "augment=none", "finetune.epochs=0", *more)
        done = subprocess.run(arguments, cwd=clone, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    train()
    file = clone / "toeic/heads/mask.py"
    file.write_text(file.read_text().replace(*MASK[1:]))
    assert "other code in toeic/heads/mask.py" in train("dry_run=true", "--multirun")
    assert "other code in toeic/heads/mask.py" in train()
    one, other = (run.read_predictions("start", "test") for run in find_runs(tmp_path / "runs"))
    assert one != other
