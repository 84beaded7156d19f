"""Runs that a released commit made still open, answer as they did, and appear in a report."""

import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tests.stored.answers import answers
from tests.stored.format1 import ARCHIVE, COMMANDS, RUNS, Stored
from tests.toeic_runs import job_and_runner
from wordlab.cli import main

COMPLETE = [run for run, record in RUNS.items() if record["state"] == "complete"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Stored.unpack(tmp_path_factory.mktemp("stored")).root


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))


def tolerance(run):
    # CPUs differ in float32's last digits, and that can tip the rounding of frozen states to float16.
    return 3e-4 if re.search("frozen|gaussian", run) else 2e-5


def assert_answers(run, part, model):
    expected = [pytest.approx(row, abs=tolerance(run)) for row in RUNS[run]["answers"][part]]
    assert answers(Path(run).parent.name, model) == expected, part


@pytest.mark.parametrize("run", COMPLETE)
def test_a_run_answers_as_it_did_wherever_it_is_moved(root, tmp_path, run):
    moved = shutil.copytree(root / run, tmp_path / "moved")
    for part in RUNS[run]["answers"]:
        assert_answers(run, part, moved / part)


@pytest.mark.parametrize("kind", ["member", "ensemble", "stack"])
def test_an_lcp_runs_model_folder_is_enough(root, tmp_path, kind):
    run = COMMANDS[kind]["run"]
    assert_answers(run, ".", shutil.copytree(root / run / "model", tmp_path / "moved"))


@pytest.mark.parametrize("kind", [kind for kind in COMMANDS if kind != "interrupted"])
def test_the_recorded_answers_depend_on_the_input(kind):
    # Or a model that read its input wrongly would pass.
    run = COMMANDS[kind]["run"]
    first, second, *_ = RUNS[run]["answers"]["."]
    assert np.abs(np.subtract(first, second)).max() > 100 * tolerance(run)


@pytest.mark.parametrize("kind", ["pair", "mask", "cascade"])
def test_a_new_run_starts_from_a_stored_one(root, tmp_path, monkeypatch, kind):
    def complete(*more):
        job, runner = job_and_runner([*settings, f"init_from={run}", "augment=none", *more])
        return runner.complete(job)

    monkeypatch.chdir(root)
    run = COMMANDS[kind]["run"]
    kept = [
        word for word in COMMANDS[kind]["overrides"] if word.startswith(("data.", "trainer.", "finetune."))
    ]
    settings = [*kept, f"output_dir={tmp_path}"]

    evaluated = complete("finetune.epochs=0")
    assert evaluated.metrics()["score"] == pytest.approx(RUNS[run]["score"])
    assert complete("finetune.epochs=1").metrics()["details"]["finetune"]["steps"] > 0


def test_the_report_shows_every_run_with_its_score(root, capsys):
    assert main(["report", str(root / "runs")]) == 0
    lines = capsys.readouterr().out.replace("flagged", "complete").splitlines()
    rows = [{cell.strip() for cell in line.split("|")} for line in lines]
    for run, record in RUNS.items():
        score = "" if record["score"] is None else f"{record['score']:.4f}"
        assert any({run.removeprefix("runs/"), record["state"], score} <= row for row in rows), run


def test_the_archive_names_no_machine_and_no_user():
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            assert (member.uname, member.gname, member.uid, member.gid) == ("", "", 0, 0)
            assert "tfevents" not in member.name or ".host." in member.name
            if member.isfile():
                assert not re.search(rb"/(work|tmp|root|home|Users)/", archive.extractfile(member).read())
