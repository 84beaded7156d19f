"""What a run reads is what it was named after."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from lcp.datamodule import SAMPLES
from tests.lcp.lcp_runs import job_of
from tests.toeic_runs import job_and_runner, overrides
from toeic.datamodule import SAMPLE_FILE
from toeic.module import ToeicModule
from wordlab.core.inputs import Input, unchanged
from wordlab.errors import WordLabError
from wordlab.runs.folder import State, find_runs
from wordlab.runs.runner import Runner


def drop_last_line(file, source):
    file.write_text("".join(source.read_text().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize("changed", ["questions.jsonl", "corpus.conllu", "model/model.safetensors"])
def test_a_file_that_changes_before_it_is_read_gives_no_result(tiny_backbone, tmp_path, changed):
    shutil.copytree(SAMPLE_FILE.parent, tmp_path, dirs_exist_ok=True)
    model = shutil.copytree(tiny_backbone(), tmp_path / "model")
    own = [f"data.path={tmp_path}/questions.jsonl", f"corpus.sources=[{tmp_path}/corpus.conllu]"]
    job, runner = job_and_runner(overrides(model, tmp_path / "runs", *own))
    assert not runner.is_done(job)
    file = tmp_path / changed
    file.write_bytes(file.read_bytes()[:-1] + b" ")
    with pytest.raises(WordLabError, match=f"{changed} changed after this command began"):
        runner.complete(job)
    assert State.COMPLETE not in {folder.state() for folder in find_runs(tmp_path)}


def test_the_same_holds_for_rated_words(tmp_path):
    file = Path(shutil.copy(SAMPLES / "complexity_train.tsv", tmp_path))
    job, runner = job_of("member=svm", f"data.path={file}"), Runner(tmp_path)
    assert not runner.is_done(job)
    drop_last_line(file, file)
    with pytest.raises(WordLabError, match="changed after this command began"):
        runner.complete(job)


def test_a_file_that_has_been_read_may_change(tiny_backbone, tmp_path, monkeypatch):
    file, step = Path(shutil.copy(SAMPLE_FILE, tmp_path)), ToeicModule.training_step
    monkeypatch.setattr(
        ToeicModule,
        "training_step",
        lambda own, batch, index: drop_last_line(file, SAMPLE_FILE) or step(own, batch, index),
    )
    job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path, f"data.path={file}"))
    folder = runner.complete(job)
    shutil.copy(SAMPLE_FILE, file)
    again, _ = job_and_runner(overrides(tiny_backbone(), tmp_path, f"data.path={file}"))
    assert folder == runner.folder(again) and runner.is_done(again)


def test_a_reader_cannot_hide_the_change_and_saving_again_is_none(tmp_path):
    file = tmp_path / "words.txt"
    file.write_text("one")
    named_after = Input.at(file)
    file.write_text("one")
    with unchanged([named_after]):
        assert file.read_text() == "one"
    file.write_text("other")
    with pytest.raises(WordLabError, match="changed"), unchanged([named_after]), suppress(Exception):
        file.read_text()
