import json
import shutil

import numpy as np
import pytest

from lcp import Predictor
from lcp.cli import main
from lcp.datamodule import ComplexityDataModule
from lcp.report import parts
from lcp.stack.folds import FoldData, Folds
from lcp.states.views import StateReader
from tests.identities import describe
from tests.lcp.lcp_runs import job_of, run
from tests.reports import rows
from wordlab.errors import WordLabError
from wordlab.report.runs import Runs
from wordlab.runs.folder import RunFolder, find_runs

SAMPLE = ComplexityDataModule(source="sample")


@pytest.fixture(scope="module")
def settings(tiny_backbone):
    return [
        *("data=sample", "stack=quick", "stack.folds=2", f"backbone.name={tiny_backbone()}"),
        *("stack.members.bert=null", "stack.members.roberta=null", "stack.members.trees.trees=40"),
        "stack.members.window.layers=[1]",
    ]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def stack(runs, settings):
    encode, calls = StateReader.encode, []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDLAB_CACHE", str(runs / "cache"))
        patch.setattr(StateReader, "encode", lambda self, items: calls.append(1) or encode(self, items))
        folder = run(runs, *settings)
    assert len(calls) == 1  # for both folds, the whole and the test set
    return folder


def estimates(folder, stage, split):
    return np.array(
        [[row["prediction"], row["low"], row["high"]] for row in folder.read_predictions(stage, split)]
    )


def test_a_fold_holds_out_whole_targets_and_hides_their_labels():
    folds, held_out = Folds(SAMPLE, 5), []
    for number in range(1, 6):
        data, own = FoldData(folds, number), folds.select(folds.numbers == number)
        shown = [*data.splits.train, *data.splits.validation]
        assert not {item.token.lower() for item in own} & {item.token.lower() for item in shown}
        assert not data.splits.tests and {item.complexity for item in data.unlabelled()} == {None}
        held_out += own
    assert sorted(item.id for item in held_out) == sorted(item.id for item in folds.items)
    assert set(FoldData(folds, None).splits.train) == {*SAMPLE.splits.train, *SAMPLE.splits.validation}


def test_validation_rows_that_recur_in_a_test_are_not_trained_on():
    train, tested = str(SAMPLE.files.train[0]), str(SAMPLE.files.tests["test"])
    folds = Folds(ComplexityDataModule(train=train, validation=tested, test=tested), 2)
    assert folds.items == list(SAMPLE.splits.train)


def test_validation_is_made_of_the_folds_predictions(stack):
    metrics = stack.metrics()
    assert list(metrics["stages"]) == ["trees", "window", "ensemble_bare", "ensemble"]
    folds = [RunFolder(stack.path.parent / name) for name in metrics["details"]["members"]["trees"][:-1]]
    expected = [row for fold in folds for row in fold.read_predictions("member", "held_out")]
    found = stack.read_predictions("trees", "validation")
    assert sorted(found, key=lambda row: row["id"]) == sorted(expected, key=lambda row: row["id"])

    prediction, low, high = estimates(stack, "ensemble", "validation").T
    labels, validation = [row["complexity"] for row in found], metrics["stages"]["ensemble"]["validation"]
    assert metrics["score"] == pytest.approx(np.corrcoef(prediction, labels)[0, 1])
    assert metrics["score"] > 0.7
    assert validation["coverage"] == pytest.approx(np.mean((low <= labels) & (labels <= high)))
    assert validation["coverage"] == pytest.approx(0.9, abs=0.04)
    alone = metrics["stages"]["trees"]["validation"]["by_subtask"]["single"]["pearson"]
    assert metrics["details"]["ablation"]["window"]["single"] == pytest.approx(alone, abs=0.02)


def test_a_moved_stack_needs_no_cache_and_no_backbone(stack, tmp_path, tiny_backbone, monkeypatch):
    moved, items = shutil.copytree(stack.path, tmp_path / "my model"), SAMPLE.splits.tests["test"]
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    hidden = tiny_backbone().rename(tmp_path / "away")
    try:
        predictor = Predictor.load(moved)
        found = predictor.estimate(items), predictor.estimate([{"token": item.token} for item in items])
    finally:
        hidden.rename(tiny_backbone())
    for stage, own in zip(("ensemble", "ensemble_bare"), found, strict=True):
        assert np.array(own) == pytest.approx(estimates(stack, stage, "test"), abs=1e-3)
    assert predictor.coverage == 0.9 and not (tmp_path / "cache").exists()
    assert {file.suffix for file in (moved / "model").rglob("*.*")} == {
        ".json",
        ".npz",
        ".safetensors",
        ".txt",
    }


def test_the_tool_scores_any_word_list(stack, tmp_path):
    words = ["the", "house", "xqzvtk", "naïve", "東京", "42", "?", "a " * 40 + "z", "z" * 200]
    (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
    output = tmp_path / "scores.jsonl"
    assert main(["predict", str(tmp_path / "words.txt"), "--model", str(stack.path), "-o", str(output)]) == 0
    scored = [json.loads(line) for line in output.read_bytes().splitlines()]
    assert [row["token"] for row in scored] == words
    assert all(0 <= row["low"] <= row["prediction"] <= row["high"] <= 1 for row in scored)
    assert scored[0]["prediction"] < scored[1]["prediction"] < scored[2]["prediction"]


def test_another_stack_shares_the_folds_and_can_leave_the_test_unscored(runs, settings, stack):
    before = len(find_runs(runs))
    other = run(runs, *settings, "stack.members.window=null", "stack.coverage=0.5", "stack.test=false")
    assert len(find_runs(runs)) == before + 1
    assert list(other.metrics()["stages"]["ensemble"]) == ["validation"]
    assert not list(other.predictions.glob("*test*"))
    found = {row["Members"]: row for row in rows(parts(Runs.below(runs).counted), "lcp-stacks-sample")}
    assert found["trees"]["validation mean"] == other.metrics()["score"]
    assert found["trees + window"]["test mean"] == stack.metrics()["stages"]["ensemble"]["test"]["pearson"]


def test_a_fine_tuned_member_joins_but_cannot_choose_on_rows_that_it_trains_on(tmp_path, tiny_backbone):
    words = ["data=sample", "stack=empty", "stack.folds=2", "+member@stack.members.context=context"]
    words += [f"backbone.name={tiny_backbone()}", "train.epochs=1", "train.learning_rate=3e-3"]
    with pytest.raises(WordLabError, match="keep=last"):
        run(tmp_path, *words, "train.keep=best")
    assert run(tmp_path, *words).metrics()["stages"]["ensemble"]["test"]["pearson"] > 0.5


def test_a_word_list_is_enough_to_train_on(tmp_path, settings):
    lines = [f"{item.token},{item.complexity}\n" for item in SAMPLE.splits.train[::4]]
    (tmp_path / "list.csv").write_text("word,complexity\n" + "".join(lines))
    folder = run(tmp_path, *settings, f"data.path={tmp_path / 'list.csv'}")
    easy, hard = Predictor.load(folder.path).predict(
        [("A big house.", "house"), ("No quorum met.", "quorum")]
    )
    assert easy < hard
    with pytest.raises(WordLabError, match="too few"):
        run(tmp_path, *settings, f"data.path={tmp_path / 'list.csv'}", "stack.coverage=0.999")


@pytest.mark.real_data
def test_only_quick_reads_the_non_commercial_norms():
    for name, files in (("quick", 5), ("quick_open", 1)):
        members = describe(job_of(f"experiment={name}").members)
        assert [len(member["lexicons"]) for member in members.values()] == [files] * 4
