"""Going on from a saved model, and scoring one on other files."""

import shutil

import pytest
from scipy.stats import pearsonr

from lcp import ComplexityDataModule, Predictor
from tests.lcp.lcp_runs import job_of, run
from tests.stored.format1 import COMMANDS, stored  # noqa: F401
from wordlab.cli import main
from wordlab.errors import WordLabError

SAMPLE = ComplexityDataModule(source="sample")
TRAIN, TEST = SAMPLE.files.train[0], SAMPLE.files.tests["test"]
QUICK = ["data=sample", "trainer.precision=float32", "train.epochs=1", "train.batch_size=128"]
KINDS = {
    "token": ["member=token"],
    "context": ["member=context"],
    "svm": ["member=svm"],
    "ensemble": ["ensemble=roberta"],
    "stack": ["stack=empty", "stack.folds=2", "+member@stack.members.svm=svm"],
}


@pytest.fixture(scope="module")
def trained(tiny_backbone, tmp_path_factory):
    root = tmp_path_factory.mktemp("trained")
    return lambda kind: run(root, *QUICK, f"backbone.name={tiny_backbone()}", *KINDS[kind])


def predictions(folder, split="test"):
    last = list(folder.metrics()["stages"])[-1]
    return [row["prediction"] for row in folder.read_predictions(last, split)]


@pytest.mark.parametrize("kind", KINDS)
def test_any_model_is_scored_on_a_file_as_its_own_run_scored_it(trained, tmp_path, capsys, kind):
    start = trained(kind)
    scored = run(tmp_path, f"init_from={start.path}", "train.epochs=0", f"data.test={TEST}", QUICK[1])
    assert predictions(scored) == pytest.approx(predictions(start), abs=1e-6)
    (splits,) = scored.metrics()["stages"].values()
    expected = pearsonr(predictions(start), [item.complexity for item in SAMPLE.splits.tests["test"]])[0]
    assert list(splits) == ["test"] and splits["test"]["pearson"] == pytest.approx(expected, abs=1e-4)
    assert ("coverage" in splits["test"]) == (kind == "stack") == bool(Predictor.load(scored.path).coverage)
    assert main(["report", str(tmp_path)]) == 0
    shown = (f"{splits['test']['pearson']:.4f}", start.path.name[-10:], f"scored on {TEST}")
    assert any(all(part in line for part in shown) for line in capsys.readouterr().out.splitlines())

    with pytest.raises(WordLabError, match=r"trained on 60\d of the test rows"):
        run(tmp_path, f"init_from={start.path}", "train.epochs=0", f"data.test={TRAIN}")


def test_a_stack_is_not_validated_on_what_it_was_trained_on_unless_that_is_allowed(trained, tmp_path):
    words = [f"init_from={trained('stack').path}", "train.epochs=0", "data=sample"]
    assert run(tmp_path, *words).metrics()["score"] is None
    allowed = run(tmp_path, *words, "data.drop_repeats=false").metrics()
    assert allowed["score"] > 0 and "was trained on 98 of the examples" in allowed["flags"][0]


def test_a_start_that_training_did_not_beat_is_flagged(trained, tmp_path):
    worse = run(tmp_path, f"init_from={trained('token').path}", *QUICK, "train.learning_rate=9")
    assert "the starting model was kept" in worse.metrics()["flags"][-1]


@pytest.mark.parametrize("kind", ["token", "context"])
def test_training_goes_on_from_the_saved_weights_and_remembers_both_files(trained, tmp_path, kind):
    start = trained(kind)
    files = [f"data.train={TEST}", f"data.validation={SAMPLE.files.validation[0]}"]
    further = run(tmp_path, f"init_from={start.path}", *QUICK, *files, "train.learning_rate=1e-3")
    first, last = further.metrics()["details"]["training"]["validations"]
    assert first["mse"] == pytest.approx(
        start.metrics()["details"]["training"]["validations"][-1]["mse"], abs=1e-6
    )
    assert last["loss"] != first["loss"]
    best = min(first, last, key=lambda one: one["loss"])
    assert further.metrics()["details"]["training"]["chosen_step"] == best["step"]
    for leak in (TRAIN, TEST):
        with pytest.raises(WordLabError, match="was trained on"):
            run(tmp_path, f"init_from={further.path}", "train.epochs=0", f"data.test={leak}")
    with pytest.raises(WordLabError, match="of the validation rows"):
        run(tmp_path, f"init_from={start.path}", f"data.path={TRAIN}")


def test_one_member_of_an_ensemble_can_be_named_and_a_move_keeps_the_runs_name(trained, tmp_path):
    ensemble = trained("ensemble")
    member = ensemble.models / "roberta_token"
    scored = run(tmp_path, f"init_from={member}", *QUICK, "train.epochs=0")
    expected = [row["prediction"] for row in ensemble.read_predictions("roberta_token", "test")]
    assert predictions(scored) == pytest.approx(expected, abs=1e-6)
    moved = shutil.copytree(ensemble.models, tmp_path / "moved") / "roberta_token"
    for epochs in ("train.epochs=0", "train.epochs=1"):
        assert (
            len({job_of(f"init_from={one}", *QUICK, epochs).folder(tmp_path) for one in (member, moved)}) == 1
        )


@pytest.mark.parametrize(
    ("kind", "word", "message"),
    [
        ("ensemble", "seed=0", "Name one, as in init_from=.*roberta_token"),
        ("svm", "seed=0", "It has none"),
        ("token", "train.max_length=9", "the saved model decides train.max_length"),
        ("token", f"data.test={TEST}", "Name your training file"),
    ],
)
def test_what_cannot_go_on(trained, tmp_path, kind, word, message):
    with pytest.raises(WordLabError, match=message):
        run(tmp_path, f"init_from={trained(kind).path}", "data=sample", word)


@pytest.mark.usefixtures("stored")
def test_a_model_of_format_1_is_scored_and_flagged_as_unchecked(tmp_path):
    scored = run(tmp_path, f"init_from={COMMANDS['stack']['run']}", "train.epochs=0", f"data.test={TEST}")
    assert "leak cannot be ruled out" in scored.metrics()["flags"][0]
