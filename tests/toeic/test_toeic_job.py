"""Whole TOEIC runs on tiny random backbones."""

import json
import random
import shutil

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.toeic_runs import job_and_runner, overrides, run, sample_questions, weights
from toeic import Solver
from toeic.datamodule import SAMPLE_FILE
from wordlab.errors import WordLabError
from wordlab.runs.folder import RunFolder, State, find_runs


@pytest.fixture(scope="module")
def two_stages(tiny_backbone, tmp_path_factory):
    return run(tiny_backbone(), tmp_path_factory.mktemp("runs"), "head=pair")


@pytest.mark.parametrize(("head", "kind"), [("pair", "electra"), ("filled", "electra"), ("mask", "roberta")])
def test_each_head_learns_a_rule_that_needs_the_context(tiny_backbone, tmp_path, head, kind):
    rng, file = random.Random(0), tmp_path / "rule.jsonl"
    rule = {"new": "the", "all": "of", "next": "in", "our": "to"}
    cues = rng.choices(list(rule), k=1000)
    rows = [
        {"question": f"{n} {cue} ___", "options": rng.sample(sorted(rule.values()), 4), "answer": rule[cue]}
        for n, cue in enumerate(cues)
    ]
    file.write_text("\n".join(map(json.dumps, rows)))
    learning = [
        "data.held_out_share=0.06",
        "finetune.epochs=14",
        "finetune.batch_size=16",
        "finetune.learning_rate=2e-3",
    ]
    folder = run(
        tiny_backbone(kind), tmp_path, f"head={head}", "augment=none", f"data.path={file}", *learning
    )
    assert folder.metrics()["stages"]["finetune"]["test"]["accuracy"] >= 0.8
    assert folder.metrics()["flags"] == []


def test_a_run_reports_both_columns_and_keeps_a_whole_folder(two_stages):
    metrics = two_stages.metrics()
    assert list(metrics["stages"]) == ["augmented", "finetune"]
    assert metrics["score"] == metrics["stages"]["finetune"]["validation"]["accuracy"]
    assert metrics["details"]["augmentation"]["most_uses"] == 1
    for stage, splits in metrics["stages"].items():
        rows = two_stages.read_predictions(stage, "test")
        assert [row["id"] for row in rows] == [question.id for question in sample_questions()[:90]]
        assert splits["test"]["correct"] == sum(row["prediction"] == row["answer"] for row in rows)
        assert sum(kind["count"] for kind in splits["test"]["by_type"].values()) == 90
        tags = EventAccumulator(str(two_stages.tensorboard / stage)).Reload().Tags()
        assert {"train/loss", "lr-AdamW/weights", "train/examples_per_second", "val/accuracy"} <= {
            *tags["scalars"]
        }
        assert tags["tensors"] == [f"worst_errors/{split}/text_summary" for split in splits]
    assert {path.name for path in two_stages.path.glob("[!.]*")} == {
        *("config.yaml", "environment.json", "run.json", "train.log", "metrics.json"),
        *("tensorboard", "model", "predictions", "request.json"),
    }


def test_a_model_at_chance_level_is_flagged(two_stages):
    assert any("chance level" in flag for flag in two_stages.metrics()["flags"])


def test_runs_that_differ_in_the_second_stage_share_the_first(tiny_backbone, two_stages):
    output_dir = two_stages.path.parent.parent
    (first,) = (RunFolder(two_stages.path.parent / name) for name in two_stages.record()["needs"])
    written = first.metrics_file.stat().st_mtime_ns
    other = run(
        tiny_backbone(), output_dir, "head=pair", "finetune.learning_rate=1e-3", "data.drop_repeats=false"
    )
    assert other.record()["needs"] == [first.path.name]
    assert run(tiny_backbone(), output_dir, "head=pair", "finetune.epochs=0") == first
    assert first.metrics_file.stat().st_mtime_ns == written
    assert len(find_runs(output_dir)) == 3


def test_a_moved_run_solves_evaluates_and_trains_on(tiny_backbone, two_stages, tmp_path):
    moved = shutil.copytree(two_stages.path, tmp_path / "moved")
    stored = two_stages.read_predictions("finetune", "test")
    solutions = Solver.load(moved).solve(sample_questions()[:90])
    for solution, row in zip(solutions, stored, strict=True):
        assert solution.probabilities == pytest.approx(
            row["probabilities"], abs=0.01
        )  # bf16, on some machines

    evaluated = run("unused", tmp_path, f"init_from={moved}", "augment=none", "finetune.epochs=0")
    assert evaluated.read_predictions("start", "test") == stored
    continued = run("unused", tmp_path, f"init_from={moved}/model/augmented", "augment=none")
    torch.testing.assert_close(
        weights(continued, "finetune"), weights(two_stages, "finetune"), atol=0, rtol=0
    )


def test_an_earlier_model_is_never_tested_on_its_own_training_questions(two_stages, tmp_path):
    evaluation = [
        f"init_from={two_stages.path}",
        "augment=none",
        "finetune.epochs=0",
        f"data.test={SAMPLE_FILE}",
    ]
    with pytest.raises(WordLabError, match="trained on 180 of the validation and test questions"):
        run("unused", tmp_path, *evaluation)
    allowed = run("unused", tmp_path, *evaluation, "data.drop_repeats=false")
    assert allowed.metrics()["stages"]["start"]["test"]["count"] == 360


def test_ready_made_questions_lose_what_is_held_out(tiny_backbone, tmp_path):
    folder = run(
        tiny_backbone(), tmp_path, "augment=file", f"augment.path={SAMPLE_FILE}", "finetune.epochs=0"
    )
    assert folder.metrics()["details"]["augmentation"] == {"questions": 48, "repeats_dropped": 180}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("augment.size=99999", r"at most 2,\d\d\d mixed"),
        ("augment.size=0", "whole number from 1"),
        ("augment=file", r"augment\.path"),
        ("finetune.epochs=many", "epochs"),
        ("finetune.batch_size=0", "batch_size must be a whole number from 1"),
        ("finetune.monitor=f1", "monitor must be accuracy or loss"),
        ("+head.depth=3", "depth"),
        ("head.max_length=abc", "max_length"),
        ("data.path=absent.csv", r"absent\.csv"),
        ("init_from=absent", "not a run's folder"),
    ],
)
def test_bad_settings_are_named_before_anything_trains(tiny_backbone, tmp_path, setting, message):
    with pytest.raises(WordLabError, match=message):
        run(tiny_backbone(), tmp_path, setting)
    assert all(
        folder.state() is State.FAILED and not folder.tensorboard.exists() for folder in find_runs(tmp_path)
    )


def test_a_runs_name_follows_from_what_changes_its_result(tiny_backbone, tmp_path):
    def name(*more, backbone=None):
        job, _ = job_and_runner(overrides(backbone or tiny_backbone(), tmp_path, *more))
        return job.folder(tmp_path).path.name

    copy = shutil.copy(SAMPLE_FILE, tmp_path / "copy.jsonl")
    own = name(f"data.path={SAMPLE_FILE}")
    assert name(f"data.path={copy}", backbone=shutil.copytree(tiny_backbone(), tmp_path / "moved")) == own
    copy.write_text(copy.read_text().replace("the", "a", 1))
    assert name(f"data.path={copy}") != own

    assert name("trainer.devices=2", "finetune.learning_rate=0.00002", "augment.size=4.8e1") == name()
    assert name("augment=none", "augment.size=7", "corpus=default") == name("augmented.epochs=0")
    changes = [
        "seed=1",
        "head=pair",
        "augment=pos",
        "augment.size=49",
        "augmented.warmup=0",
        "head.max_length=99",
    ]
    assert len({name(), *map(name, changes)}) == len(changes) + 1


@pytest.mark.real_data
@pytest.mark.hub
@pytest.mark.slow
def test_untrained_roberta_base_on_the_papers_test_part():
    from toeic.datamodule import ToeicDataModule

    solutions = Solver.load("FacebookAI/roberta-base").solve(ToeicDataModule().splits.tests["test"])
    assert sum(solution.correct for solution in solutions) / 363 >= 0.975
