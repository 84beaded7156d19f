"""From stored runs to folders, cards and hub ids, and back into WordLab."""

import json
import shutil
import sys

import huggingface_hub
import pytest
import yaml
from markdown_it import MarkdownIt

import lcp
import toeic
from tests.export.cards import card_of, examples, exported, run_example
from tests.lcp import lcp_runs
from tests.stored.answers import ITEMS, QUESTIONS, answers
from tests.stored.format1 import COMMANDS, RUNS, Stored
from tests.toeic_runs import job_and_runner
from wordlab.cli import main
from wordlab.errors import WordLabError


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return Stored.unpack(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="module")
def export_of(stored, tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    return lambda kind: root / kind if (root / kind).exists() else exported(stored.run(kind), root / kind)


@pytest.fixture
def upload(tmp_path, monkeypatch):
    """Lays a folder out as the hub's cache does, with relative links to blobs. Nothing is online."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)

    def lay_out(folder):
        repository, commit = tmp_path / "hub/models--alice--model", "0" * 40
        snapshot = shutil.copytree(folder, repository / "snapshots" / commit)
        for name in ("refs", "blobs"):
            (repository / name).mkdir()
        (repository / "refs/main").write_text(commit)
        for number, file in enumerate([file for file in snapshot.rglob("*") if file.is_file()]):
            file.rename(repository / f"blobs/{number}")
            file.symlink_to("../" * (len(file.relative_to(repository).parts) - 1) + f"blobs/{number}")
        return "alice/model"

    return lay_out


def recorded(kind, part=".", tolerance=3e-4):
    return [pytest.approx(row, abs=tolerance) for row in RUNS[COMMANDS[kind]["run"]]["answers"][part]]


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize("kind", ["pair", "mask", "cascade", "member", "ensemble", "svm", "stack"])
def test_a_stored_run_answers_from_the_hub_as_it_did(stored, export_of, upload, kind):
    folder, task = export_of(kind), stored.run(kind).parent.name
    assert answers(task, upload(folder)) == recorded(kind)

    card = huggingface_hub.ModelCard.load(folder / "README.md")
    needs_wordlab = kind in ("cascade", "svm", "stack")
    assert card.data.library_name == ("wordlab" if needs_wordlab else "transformers")
    assert ("self-contained WordLab model" in card.text) == needs_wordlab
    assert card.data.license is None
    assert f"| {RUNS[COMMANDS[kind]['run']]['score']:.4f} |" in card.text
    for file in (file for file in folder.rglob("*") if file.is_file()):
        assert file.stat().st_nlink == 1 and file.stat().st_mode == (folder / "README.md").stat().st_mode
        assert b"backbones/" not in file.read_bytes() and bytes(stored.root.parent) not in file.read_bytes()


@pytest.mark.parametrize("kind", ["pair", "mask", "member", "ensemble"])
def test_the_cards_examples_give_the_recorded_answers(export_of, kind):
    folder = export_of(kind)
    names = run_example(folder)
    if "complexity" in names:
        found = [[names["complexity"](item.get("sentence", item["token"]), item["token"])] for item in ITEMS]
    else:
        found = [names["probabilities"](**question) for question in QUESTIONS]
    assert found == recorded(kind)
    assert "wordlab" not in examples(folder)[0].lower()
    run_example(folder, 1)


def test_one_stage_and_one_member_have_their_own_scores(stored, tmp_path):
    for kind, part, measure in [("pair", "augmented", "accuracy"), ("ensemble", "roberta_token", "pearson")]:
        run = stored.run(kind)
        folder = exported(run / "model" / part, tmp_path / part)
        assert answers(run.parent.name, folder) == answers(run.parent.name, run / "model" / part)
        score = json.loads((run / "metrics.json").read_text())["stages"][part]["test"][measure]
        assert f"| {score:.4f} |" in card_of(folder) and (folder / "config.json").exists()
    assert "finetune: null" in card_of(tmp_path / "augmented")
    assert "bert_sentence:" not in card_of(tmp_path / "roberta_token")


def test_a_model_apart_from_its_run_claims_no_scores_or_data(export_of, tmp_path):
    card = card_of(exported(export_of("member"), tmp_path / "again"))
    assert "None are recorded" in card and "Ask whoever trained it" in card


def test_the_card_gives_the_terms_and_keeps_the_users_text_as_text(stored, tmp_path):
    run = shutil.copytree(stored.run("pair"), tmp_path / "run")
    config = yaml.safe_load((run / "config.yaml").read_text())
    config["data"] = {"bank": "kaggle"}
    config["corpus"]["sources"] = ["data:corpus/common_voice.txt", "/home/alice/news.txt"]
    (run / "config.yaml").write_text(yaml.safe_dump(config))
    odd = "<img src=x> [a](b) {{ 7 * 7 }}\n\n# |```"
    record, metrics = (json.loads((run / name).read_text()) for name in ("run.json", "metrics.json"))
    record["settings"]["start"]["backbone"]["name"] = "FacebookAI/roberta-base"
    edit(run / "run.json", settings=record["settings"] | {"note": odd, "words": "/home/alice/words.txt"})
    edit(run / "metrics.json", stages={"finetune": {odd: metrics["stages"]["finetune"]["test"]}}, flags=[odd])

    card = huggingface_hub.ModelCard(card_of(exported(run, tmp_path / "out")))
    assert card.data.base_model == ["FacebookAI/roberta-base"]
    assert "state no licence" in card.text and "Common Voice's sentences (CC0)" in card.text
    assert "alice" not in card.text and "learning_rate: 0.03" in card.text
    page = MarkdownIt().enable("table").render(card.text)
    assert "<img" not in page and 'href="b"' not in page and page.count("<h1>") == 1


def test_a_model_with_word_tables_carries_their_terms(export_of):
    assert "Princeton" in (export_of("stack") / "CREDITS.md").read_text()
    assert "CC BY-SA" in card_of(export_of("stack")) and "non-commercial" not in card_of(export_of("stack"))


@pytest.mark.parametrize(
    ("model", "output", "message"),
    [
        ("{run}", "{root}", "already exists"),
        ("{run}", "{run}/model/finetune/out", "inside the model's own folder"),
        ("{run}/model", "out", "a model for each stage"),
        ("{root}/runs/tpyo", "out", "not a run's folder"),
    ],
)
def test_a_wrong_folder_is_refused(stored, tmp_path, monkeypatch, capsys, model, output, message):
    monkeypatch.chdir(tmp_path)
    model, output = (text.format(run=stored.run("pair"), root=stored.root) for text in (model, output))
    assert main(["export", model, "-o", output]) == 2
    assert message in capsys.readouterr().err and not any(tmp_path.iterdir())


def test_toeic_goes_on_from_a_hub_id_and_refuses_a_leak(stored, export_of, upload, tmp_path):
    def complete(*more):
        job, runner = job_and_runner([*settings, "augment=none", "finetune.epochs=0", *more])
        return runner.complete(job)

    name = upload(export_of("pair"))
    shutil.copytree(stored.root / "data", tmp_path / "data")
    kept = [word for word in COMMANDS["pair"]["overrides"] if word.startswith(("data.", "trainer."))]
    settings = [*kept, f"init_from={name}", "output_dir=runs"]
    assert complete().metrics()["score"] == pytest.approx(RUNS[COMMANDS["pair"]["run"]]["score"])
    assert toeic.ToeicModule(init_from=name).model.trained_on
    with pytest.raises(WordLabError, match="was trained on"):
        complete("data.split_seed=1")


def test_lcp_goes_on_from_a_hub_id_and_refuses_a_leak(tiny_backbone, upload, tmp_path):
    quick = ["data=sample", "train.epochs=1", "train.batch_size=256", "trainer.precision=float32"]
    first = lcp_runs.run("runs", *quick, "member=token", f"backbone.name={tiny_backbone('distilbert')}")
    start = f"init_from={upload(exported(first.path, tmp_path / 'out'))}"
    assert "model-labelled" in card_of(tmp_path / "out")
    scored = lcp_runs.run("runs", *quick, start, "train.epochs=0")
    assert scored.metrics()["score"] == pytest.approx(first.metrics()["score"], abs=1e-4)
    assert lcp_runs.run("runs", *quick, start).metrics()["details"]["training"]["steps"] > 0
    seen = lcp.datamodule.SAMPLES / "complexity_train.tsv"
    with pytest.raises(WordLabError, match="was trained on"):
        lcp_runs.run("runs", start, "train.epochs=0", f"data.test={seen}")


def test_a_plain_masked_lm_on_the_hub_still_solves(tiny_backbone, upload):
    assert toeic.Solver.load(upload(tiny_backbone())).name == "alice/model (untrained mask scoring)"


def test_a_wrong_name_gets_a_clear_error(export_of, upload, tmp_path):
    with pytest.raises(WordLabError, match="is a lcp run or model"):
        toeic.Solver.load(upload(export_of("member")))
    with pytest.raises(WordLabError, match="not a folder, nor a WordLab model"):
        lcp.Predictor.load("alice/tpyo")
    (tmp_path / "alice").mkdir()  # the same words are now a path, and the hub is not asked
    with pytest.raises(WordLabError, match="is not a folder"):
        lcp.Predictor.load("alice/model")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("ensemble.json", {"members": {"../other": "lcp.members.trees:TreesMember"}}, "a member's name"),
        ("ensemble.json", {"members": {"bert_token": "unimported:Member"}}, "imports no code"),
        ("bert_token/wordlab.json", {"class": "unimported:Head"}, "imports no code"),
        ("bert_token/wordlab.json", {"class": "os:system"}, "not a TextModel"),
        ("bert_token/config.json", {"transformers_weights": "../other.safetensors"}, "outside the model"),
        ("bert_token/config.json", {"attn_implementation": "alice/kernel"}, "can load code"),
    ],
)
def test_a_hub_model_keeps_to_its_folder_and_to_known_classes(
    export_of, upload, tmp_path, monkeypatch, file, change, message
):
    (tmp_path / "unimported.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    folder = shutil.copytree(export_of("ensemble"), tmp_path / "changed")
    edit(folder / file, **change)
    with pytest.raises(WordLabError, match=message):
        lcp.Predictor.load(upload(folder))
    assert "unimported" not in sys.modules
