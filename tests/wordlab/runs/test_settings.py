import pytest
from omegaconf import OmegaConf

from tests.reports import ask, edit_settings, finish, job, pearson
from tests.stored.format1 import COMMANDS, Stored
from wordlab.runs.folder import RunFolder, find_runs
from wordlab.runs.request import as_text
from wordlab.runs.settings import settings_of_run


def texts(folder):
    return {key: as_text(value) for key, value in settings_of_run(folder).values.items()}


def need(folder, place=0):
    return RunFolder(folder.path.with_name(folder.record()["needs"][place]))


@pytest.mark.parametrize(
    ("task", "typed"),
    [
        (
            "toeic",
            "backbone=bert_tiny head=pair augment=pos augment.size=200 finetune.learning_rate=0.001 seed=3",
        ),
        ("toeic", "optimizer=sgd optimizer.momentum=0.5 scheduler=cosine +trainer.limit_train_batches=2"),
        (
            "toeic",
            "cascade=default cascade.margin=3 wrong_keys=0.1 corpus=sample data=sample head.max_length=99",
        ),
        ("toeic", "augment=none finetune.epochs=0 backbone.name=some/model data.held_out_share=0.2"),
        ("lcp", "train.weight_decay=0.3 members.bert_token.train.epochs=7 token_weight=0.6 backbones=tiny"),
        ("lcp", "backbone=bert_tiny optimizer=adafactor ensemble=roberta experiment=sample"),
        ("lcp", "member=svm member.c=2"),
        ("lcp", "member=random_forest"),
        ("lcp", "member=bert_token members.bert_token.train.epochs=7"),
        ("lcp", "member=token backbone=bert_tiny member.train.epochs=7 train.dropout=0.3"),
        ("lcp", "stack=quick stack.folds=2 stack.members.roberta.layers=[1,2] stack.members.trees.depth=2"),
    ],
)
def test_what_was_typed_is_found_under_its_key(task, typed, tmp_path):
    words = [word for word in typed.split() if word != "experiment=sample"]
    expected = dict(word.lstrip("+").split("=") for word in typed.split())
    folder = ask(task, tmp_path, *words)
    assert texts(folder).items() >= expected.items()
    assert not settings_of_run(folder).is_part


def test_keys_that_had_no_effect_are_left_out(tmp_path):
    plain = texts(ask("toeic", tmp_path, "augment=none", "augment.size=7", "trainer.devices=2"))
    assert not [key for key in plain if key.startswith(("augment.", "augmented", "corpus", "trainer"))]
    assert texts(ask("toeic", tmp_path, "backbone=bert_tiny", "backbone.name=a/b"))["backbone"] == "a/b"
    svm = texts(ask("lcp", tmp_path, "member=svm", "train.epochs=9", "token_weight=0.1"))
    assert not [key for key in svm if key.startswith(("train", "token_weight", "members", "backbone"))]


def test_a_shared_first_stage_is_a_part_until_a_command_asks_for_it(tmp_path):
    first = need(ask("toeic", tmp_path, "+rate=0.01", "finetune.learning_rate=${rate}"))
    assert [key for key in texts(first) if key.startswith(("finetune", "rate"))] == ["finetune.epochs"]
    assert texts(first)["finetune.epochs"] == "0" and settings_of_run(first).is_part
    assert ask("toeic", tmp_path, "finetune.epochs=0") == first
    assert not settings_of_run(first).is_part


def test_a_member_has_its_own_settings_alone(tmp_path):
    ensemble = ask("lcp", tmp_path, "members.bert_token.train.epochs=7")
    assert "train.epochs" not in texts(ensemble)  # its members do not agree
    own, other = texts(need(ensemble, 0)), texts(need(ensemble, 1))
    assert own["train.epochs"] == "7" != other["train.epochs"]
    assert not [key for key in own if key.startswith(("members.", "ensemble", "token_weight"))]


def test_a_users_own_key_stays_with_a_run_that_other_commands_share(tmp_path):
    folder = ask("toeic", tmp_path, "finetune.learning_rate=0.01")
    assert ask("toeic", tmp_path, "+rate=0.01", "finetune.learning_rate=${rate}") == folder
    ask("toeic", tmp_path, "finetune.learning_rate=0.01")
    assert texts(folder)["rate"] == "0.01"


def test_a_member_that_starts_from_a_saved_one_needs_no_backbone(tmp_path):
    def saved(settings):
        settings["member"] = {"class": "SavedMember", "start": {"sha256": "ab" * 32}}

    edit_settings(
        finish(
            job("lcp", "data=sample", "member=svm"),
            tmp_path,
            {"member": pearson(0.5)},
            config="init_from: old",
        ),
        saved,
    )
    [folder] = find_runs(tmp_path)
    assert texts(folder)["init_from"] == "old" and not settings_of_run(folder).is_part


def test_runs_of_format_1_have_their_commands_settings(tmp_path):
    root = Stored.unpack(tmp_path).root
    asked = {root / command["run"] for command in COMMANDS.values()}
    assert {run.path for run in find_runs(root) if not settings_of_run(run).is_part} == asked
    for command in COMMANDS.values():
        own = texts(RunFolder(root / command["run"]))
        typed = dict(word.lstrip("+").split("=", 1) for word in command["overrides"])
        shared = {
            key: as_text(OmegaConf.from_dotlist([f"x={value}"]).x)
            for key, value in typed.items()
            if key in own and "." in key and "[" not in value
        }
        assert shared and own.items() >= shared.items()
