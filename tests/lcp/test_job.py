import shutil

import numpy as np
import pytest
from hydra import compose, initialize_config_module
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from lcp import Predictor
from lcp.datamodule import ComplexityDataModule
from lcp.saved import load_model
from tests.lcp.lcp_runs import run
from wordlab.core.atomic import write_json
from wordlab.errors import WordLabError
from wordlab.launch.experiment import prepare
from wordlab.runs.folder import RunFolder, find_runs

MEMBERS = ["bert_token", "bert_sentence", "roberta_token", "roberta_sentence"]


@pytest.fixture(scope="module")
def settings(tiny_backbone):
    backbones = [f"backbones.{kind}.name={tiny_backbone(kind)}" for kind in ("bert", "roberta")]
    return [
        "experiment=sample",
        *backbones,
        "train.epochs=1",
        "train.batch_size=64",
        "train.learning_rate=3e-3",
    ]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def ensemble(runs, settings):
    return run(runs, *settings)


def stored(folder, stage):
    return np.array([row["prediction"] for row in folder.read_predictions(stage, "test")])


def sample_test():
    return ComplexityDataModule(source="sample").splits.tests["test"]


def test_every_member_each_pair_and_the_ensemble_are_reported(ensemble):
    metrics = ensemble.metrics()
    assert list(metrics["stages"]) == [*MEMBERS, "bert", "roberta", "ensemble"]
    assert metrics["score"] == metrics["stages"]["ensemble"]["validation"]["pearson"]
    assert list(metrics["stages"]["bert"]["test"]["by_corpus"]) == ["civic", "everyday", "science"]
    expected = np.dot([0.4, 0.1, 0.4, 0.1], [stored(ensemble, name) for name in MEMBERS])
    assert stored(ensemble, "ensemble") == pytest.approx(expected)
    rows = ensemble.read_predictions("ensemble", "test")
    assert list(rows[0]) == ["id", "token", "corpus", "sentence", "complexity", "prediction"]
    assert [row["id"] for row in rows] == [item.id for item in sample_test()]


def test_tensorboard_has_the_worst_error_and_the_members_curves(ensemble):
    text = EventAccumulator(str(ensemble.tensorboard / "ensemble")).Reload()
    table = text.Tensors("worst_errors/test/text_summary")[0].tensor_proto.string_val[0].decode()
    rows = ensemble.read_predictions("ensemble", "test")
    worst = max(rows, key=lambda row: abs(row["prediction"] - row["complexity"]))
    assert worst["token"] in table.splitlines()[2]
    assert EventAccumulator(str(ensemble.tensorboard / "bert_token")).Reload().Scalars("val/pearson")


def test_other_weights_and_a_member_alone_retrain_nothing(runs, settings, ensemble, monkeypatch):
    monkeypatch.delattr("lcp.members.transformer.fit_stage")
    other = run(runs, *settings, "ensemble=roberta", "token_weight=0.7")
    expected = 0.7 * stored(ensemble, "roberta_token") + 0.3 * stored(ensemble, "roberta_sentence")
    assert stored(other, "ensemble") == pytest.approx(expected)
    alone = run(runs, *settings, "member=bert_sentence")
    assert alone.path.name in ensemble.record()["needs"]
    assert alone.record()["labels"].keys() == ensemble.record()["labels"].keys()
    assert Predictor.load(alone.path).estimate([("A sea.", "sea")])[0][1:] == (None, None)
    assert load_model(alone.path).predict(sample_test()) == pytest.approx(stored(alone, "member"), abs=1e-6)


def test_held_out_rows_and_frozen_embeddings(runs, ensemble, tiny_backbone):
    members = ensemble.metrics()["details"]["members"]
    assert [members[name]["training"]["examples"] for name in MEMBERS[:2]] == [609, 305]
    before = load_file(tiny_backbone("bert") / "model.safetensors")
    after = load_file(ensemble.models / "bert_token/model.safetensors")
    unchanged = [name for name in after if np.array_equal(after[name], before[f"bert.{name}"])]
    assert unchanged == ["embeddings.word_embeddings.weight"]


def test_a_moved_ensemble_gives_its_stored_predictions(runs, ensemble, tmp_path, tiny_backbone):
    moved = shutil.copytree(ensemble.path, tmp_path / "my model")
    hidden = {path: tmp_path / path.name for path in (runs, tiny_backbone("bert"), tiny_backbone("roberta"))}
    for path, away in hidden.items():
        path.rename(away)
    try:
        predictions = Predictor.load(moved).predict(sample_test())
    finally:
        for path, away in hidden.items():
            away.rename(path)
    assert np.std(predictions) > 1e-3
    assert predictions == pytest.approx(stored(ensemble, "ensemble"), abs=1e-6)
    assert {file.suffix for file in (moved / "model").rglob("*.*")} == {".json", ".safetensors", ".txt"}


def test_wrong_folders(runs, ensemble, tmp_path):
    with pytest.raises(WordLabError, match="one of the runs in it"):
        load_model(runs)
    with pytest.raises(WordLabError, match="not a run's folder"):
        load_model(tmp_path)
    copy = RunFolder(shutil.copytree(ensemble.path, tmp_path / "copy"))
    for file in ("bert_token/model.safetensors", "ensemble.json"):
        (copy.models / file).write_text("{")
        with pytest.raises(WordLabError, match="damaged"):
            load_model(copy.path)
    copy.metrics_file.unlink()
    with pytest.raises(WordLabError, match="not complete"):
        load_model(copy.path)
    write_json(copy.record_file, copy.record() | {"task": "toeic"})
    with pytest.raises(WordLabError, match="is a toeic run"):
        load_model(copy.path)


OUTSIDE = """
from lcp.members.base import Member


class Length(Member):
    def __init__(self, letters):
        self.letters = letters

    def fit(self, data, context, folder):
        (folder / "letters.txt").write_text(str(self.letters))

    @classmethod
    def load(cls, folder, runtime):
        letters = int((folder / "letters.txt").read_text())
        return lambda items: [len(item.token) / letters for item in items]
"""


def test_a_member_from_outside_joins_the_built_in_ones(runs, settings, ensemble, tmp_path, monkeypatch):
    (tmp_path / "outside_length.py").write_text(OUTSIDE)
    (tmp_path / "member").mkdir()
    (tmp_path / "member/length.yaml").write_text("_target_: outside_length.Length\nletters: 10\n")
    monkeypatch.syspath_prepend(tmp_path)
    words = [*settings, f"output_dir={runs}", "+member@members.length=length", "+ensemble.length.length=1"]
    with initialize_config_module("wordlab_conf.lcp", version_base="1.3"):
        config = compose(
            "config", [*words, f"hydra.searchpath=[pkg://wordlab_conf.common,file://{tmp_path}]"]
        )
    job, runner = prepare(config)
    before = len(find_runs(runs))
    folder = runner.complete(job)
    assert len(find_runs(runs)) == before + 2
    lengths = np.array([min(1, len(item.token) / 10) for item in sample_test()])
    expected = (2 * stored(ensemble, "ensemble") + lengths) / 3
    assert load_model(folder.path).predict(sample_test()) == pytest.approx(expected, abs=1e-6)
