import shutil
from dataclasses import replace

import pytest
from filelock import FileLock

from tests.reports import (
    UNKNOWN,
    accuracy,
    edit_settings,
    finish,
    grid,
    job,
    rows,
    start,
    table,
    without_downloads,
)
from toeic.augment import MixedStrategy as BuiltIn
from toeic.report import parts
from toeic.report.paper import BACKBONES, RATES, SIZES, stated
from wordlab.core.atomic import write_json
from wordlab.errors import WordLabError
from wordlab.report.figure import Figure
from wordlab.report.runs import Runs

BEST = {"Model": "ELECTRA-large", "Data": "Mixed"}


class MixedStrategy(BuiltIn):
    """A user's class, with a built-in one's name."""


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    without_downloads(monkeypatch)


def paper(*overrides, seed=0):
    return replace(job("toeic", "experiment=bertoeic", *overrides), seed=seed)


def both(first, second):
    return {"augmented": accuracy(first), "finetune": (accuracy(0.5), accuracy(second))}


def report(root):
    return parts(Runs.below(root).counted)


def test_seeds_are_averaged_beside_the_published_figures(tmp_path):
    for seed, value in enumerate([0.96, 0.97, 0.98]):
        finish(paper(seed=seed).needs()[0], tmp_path, {"augmented": accuracy(0.9)})
        finish(paper(seed=seed), tmp_path, both(0.9, value))
    shutil.copytree(tmp_path / "toeic", tmp_path / "backup")
    finish(paper("backbone=bert_large", "augment=none"), tmp_path, {"finetune": accuracy(0.85)})

    found = report(tmp_path)
    [best] = rows(found, "toeic-table5", **BEST)
    figures = [best[f"With FT {key}"] for key in ("mean", "sd", "low", "high", "seeds")]
    assert figures == pytest.approx([97, 1, 95, 98, 3])
    assert (best["Only Aug mean"], best["Only Aug seeds"]) == (pytest.approx(90), 3)
    assert (best["Paper, Only Aug"], best["Paper, With FT"]) == ("97.24", "98.07")
    [kaggle] = rows(found, "toeic-table5", Model="BERT-large", Data="Kaggle TOEIC")
    assert (kaggle["With FT mean"], kaggle["Paper, With FT"], kaggle["Only Aug status"]) == (
        85,
        "86.22",
        None,
    )
    assert len(rows(found, "toeic-table5", **{"With FT status": "missing"})) == 13
    assert not [part for part in found if "other" in part.name]


def test_the_yaml_holds_what_the_paper_states():
    assert [(one.hub_ids[0], one.learning_rate) for one in BACKBONES] == [
        ("google-bert/bert-large-uncased", 3e-5),
        ("FacebookAI/roberta-large", 1e-5),
        ("google/electra-large-discriminator", 1e-5),
    ]
    assert (SIZES, RATES) == ((100_000, 200_000, 400_000, 800_000, 1_450_000), (1e-5, 3e-5, 5e-5))
    # Released runs record this class name, so another needs a migration.
    assert list(stated(True, True).values()) == ["PairHead", 64, "paper", 50, 50, 64, 64, False]


@pytest.mark.parametrize(
    ("experiment", "columns"),
    [
        ("table5", ["With FT"]),
        ("learning_rates", ["Accuracy"]),
        ("figure3", ["100k", "200k", "400k", "800k", "1,450k"]),
    ],
)
def test_each_job_of_a_grid_fills_its_cell(experiment, columns, tmp_path):
    points = grid("toeic", experiment)
    for number, point in enumerate(points):
        finish(
            job("toeic", *point), tmp_path, dict.fromkeys(["augmented", "finetune"], accuracy(number / 100))
        )
    found = report(tmp_path)
    own = [
        row for row in rows(found, f"toeic-{experiment.replace('_', '-')}") if row.get("Stage") != "Only Aug"
    ]
    assert [row[f"{column} mean"] for row in own for column in columns] == pytest.approx(range(len(points)))
    assert not any("Settings" in row for row in own)
    assert not [part for part in found if "other" in part.name]


def test_a_renamed_setting_is_an_error_and_not_an_empty_table(tmp_path):
    def rename(settings):
        settings["finetune"]["batch"] = settings["finetune"].pop("batch_size")

    edit_settings(finish(paper(), tmp_path, both(0.9, 0.9)), rename)
    with pytest.raises(WordLabError, match=r"needs the setting finetune\.batch_size"):
        report(tmp_path)


def test_an_unknown_top_level_setting_makes_a_row_of_its_own_that_shows_it(tmp_path):
    for number, extra in enumerate(UNKNOWN.values(), 1):
        folder = finish(paper(), tmp_path, both(0.9, number / 100))
        edit_settings(folder, lambda own, extra=extra: [one.update(extra) for one in (own, *own["needs"])])
    finish(paper(), tmp_path, both(0.8, 0.96))
    found = report(tmp_path)
    [best] = rows(found, "toeic-table5", **BEST)
    assert (best["Only Aug mean"], best["With FT mean"]) == (80, 96)
    shown = {row["With FT mean"]: row["Settings"] for row in rows(found, "toeic-other-paper-pair")}
    assert shown == dict(enumerate(UNKNOWN, 1))


def test_each_seed_without_a_sound_result_is_named(tmp_path):
    finish(paper(seed=0), tmp_path, both(0.9, 0.25), flags=["at chance level"])
    start(paper(seed=1), tmp_path).error_file.write_text("out of memory")
    start(paper(seed=2), tmp_path)
    finish(paper(seed=2).needs()[0], tmp_path, {"augmented": accuracy(0.8)})
    with FileLock(start(paper(seed=3), tmp_path).lock_file):
        [best] = rows(report(tmp_path), "toeic-table5", **BEST)
    assert best["With FT status"] == "seed 0 flagged; seed 1 failed; seed 2 interrupted; seed 3 running"
    assert (best["With FT mean"], best["Only Aug mean"]) == pytest.approx((25, 85))
    assert best["Only Aug status"] == "seed 0 flagged; seeds 1, 3 missing"


def test_unlike_settings_get_a_row_each_that_says_what_differs(tmp_path):
    finish(paper(), tmp_path, both(0.9, 0.96))
    finish(paper("finetune.patience=9", seed=1), tmp_path, both(0.9, 0.98))
    found = report(tmp_path)
    assert sorted(row["With FT mean"] for row in rows(found, "toeic-table5", **BEST)) == [96, 98]
    text = table(found, "toeic-table5").markdown()
    assert "finetune.patience=9" in text and "finetune.patience=5" in text


@pytest.mark.parametrize(
    "change",
    [
        "backbone=electra_base",
        "backbone.name=somebody/electra-large-discriminator",
        "head=mask",
        "head=filled",
        "wrong_keys=0.05",
        "cascade=default",
        "data=sample",
        "data.split=seeded",
        "data.drop_repeats=true",
        "augment.size=5000",
        "finetune.epochs=2",
        "backbone.learning_rate=5e-5",
    ],
)
def test_other_settings_never_stand_beside_a_published_figure(change, tmp_path):
    finish(paper(change), tmp_path, both(0.9, 0.1234))
    [shown] = [part for part in report(tmp_path) if "12.34" in part.markdown()]
    assert shown.name.startswith("toeic-other")
    assert not any("Paper" in column for column in shown.header)


def test_a_setting_that_only_some_runs_have_is_shown(tmp_path):
    for value, more in enumerate([[], ["wrong_keys=0.05"], ["wrong_keys=0.05", "finetune.patience=9"]]):
        finish(paper("augment.size=5000", *more), tmp_path, both(0.9, value / 100))
    found = rows(report(tmp_path), "toeic-other-paper-pair")
    shown = {row["With FT mean"]: set((row["Settings"] or "").split(", ")) - {""} for row in found}
    assert shown == {0: set(), 1: {"wrong_keys=0.05"}, 2: {"finetune.patience=9", "wrong_keys=0.05"}}


def test_what_only_fine_tuning_has_is_no_difference_from_a_run_without_it(tmp_path):
    finish(paper("augment.size=5000"), tmp_path, both(0.9, 0.9))
    finish(paper("augment.size=6000", "finetune.epochs=0"), tmp_path, {"augmented": accuracy(0.8)})
    assert "Settings" not in rows(report(tmp_path), "toeic-other-paper-pair")[0]


def with_other_code(folder):
    record = folder.record()
    for code in (record["code"], *record["code"]["needs"]):
        code["files"]["toeic/heads/pair.py"] += "edited"
    write_json(folder.record_file, record)
    folder.path.rename(f"{folder.path}0")


def test_seeds_of_different_code_are_averaged_only_with_a_remark(tmp_path):
    with_other_code(finish(paper(seed=0), tmp_path, both(0.8, 0.90)))
    finish(paper(seed=1), tmp_path, both(0.9, 0.96))
    [row] = rows(report(tmp_path), "toeic-table5", **BEST)
    assert (row["With FT mean"], row["With FT status"]) == (93, "seeds of different code")


def test_a_seed_that_was_run_again_by_new_code_leaves_the_old_code_a_row_of_its_own(tmp_path):
    with_other_code(finish(paper(), tmp_path, both(0.8, 0.90)))
    finish(paper(), tmp_path, both(0.9, 0.96))
    found = rows(report(tmp_path), "toeic-table5", **BEST)
    told = {
        (row["Only Aug mean"], row["With FT mean"]): "other code in toeic/heads/pair.py"
        in (row["Settings"] or "")
        for row in found
    }
    assert told == {(80, 90): True, (90, 96): False}


def test_rows_with_unlike_settings_say_so_only_if_the_code_that_they_share_differs(tmp_path):
    old = finish(paper("augment=pos"), tmp_path, both(0.8, 0.90))
    with_other_code(old)
    finish(paper("augment=lemma"), tmp_path, both(0.8, 0.91))
    finish(paper(), tmp_path, both(0.9, 0.96))
    told = {row["With FT mean"]: row["Settings"] for row in rows(report(tmp_path), "toeic-table5")}
    remark = f"made with other code in toeic/heads/pair.py (run {old.path.name[-10:]}0)"
    assert (told[90], told[91], told[96]) == (remark, None, None)


def test_a_run_of_new_code_with_no_result_does_not_displace_the_results(tmp_path):
    with_other_code(finish(paper(), tmp_path, both(0.8, 0.90)))
    start(paper(), tmp_path)
    found = rows(report(tmp_path), "toeic-table5", **BEST)
    assert [(row["With FT mean"], row["Settings"]) for row in found if row["With FT mean"]] == [(90, None)]


def test_a_users_class_is_told_from_the_built_in_one_of_its_name(tmp_path):
    built_in = paper("augment.size=5000")
    source = replace(built_in.augmented.source, strategy=MixedStrategy())
    for one in (built_in, replace(built_in, augmented=replace(built_in.augmented, source=source))):
        finish(one, tmp_path, both(0.9, 0.9))
    settings = [row["Settings"] for row in rows(report(tmp_path), "toeic-other-paper-pair")]
    assert sorted("strategy.source=" in (text or "") for text in settings) == [False, True]


def test_figure3_draws_its_table_with_gaps_and_the_kaggle_level(tmp_path):
    finish(paper("augment.size=100000"), tmp_path, both(0.90, 0.95))
    start(paper("augment.size=200000"), tmp_path).error_file.write_text("killed")
    finish(paper(), tmp_path, both(0.92, 0.97))
    finish(paper("augment=none"), tmp_path, {"finetune": accuracy(0.91)})
    found = report(tmp_path)
    [row] = rows(found, "toeic-figure3", Stage="With FT", **BEST)
    assert [row[key] for key in ("100k mean", "200k status", "400k status", "1,450k mean")] == [
        *(95, "failed", "missing", 97)
    ]
    [figure] = [part for part in found if isinstance(part, Figure)]
    [only_aug], [with_ft] = figure.rows.values()
    assert [point.mean for point in only_aug.curves["Mixed"].values()] == [90, None, None, None, 92]
    assert with_ft.levels == {"No augmentation": 91}
    figure.save(tmp_path)
    assert (tmp_path / "toeic-figure3.png").read_bytes().startswith(b"\x89PNG")
    assert b"/Type3" not in (tmp_path / "toeic-figure3.pdf").read_bytes()


def test_a_twin_gets_curves_of_its_own(tmp_path):
    for point, value in zip(grid("toeic", "figure3_small")[-2:], (0.6, 0.7), strict=True):
        finish(job("toeic", *point, "finetune.epochs=2"), tmp_path, both(0.5, value))
    found = report(tmp_path)
    [row] = rows(found, "toeic-other-sizes", Stage="With FT")
    assert (row["1,600 mean"], row["6,400 mean"]) == (60, 70)
    assert [part.name for part in found if isinstance(part, Figure)] == ["toeic-other-sizes"]
    assert not table(found, "toeic-figure3").rows


def test_a_curve_keeps_the_size_that_was_also_fine_tuned(tmp_path):
    smaller = job("toeic", *grid("toeic", "figure3_small")[-2])
    finish(smaller, tmp_path, {"augmented": both(0.4, 0.4)["augmented"]})
    finish(job("toeic", "experiment=small"), tmp_path, both(0.5, 0.7))
    [row] = rows(report(tmp_path), "toeic-other-sizes", Stage="Only Aug")
    assert (row["1,600 mean"], row["6,400 mean"]) == (40, 50)


@pytest.mark.parametrize(
    ("experiment", "name", "best"),
    [
        ("learning_rates", "toeic-learning-rates", "5e-05"),
        ("learning_rates_small", "toeic-other-learning-rates", "8e-05"),
    ],
)
def test_the_best_rate_is_chosen_on_validation(experiment, name, best, tmp_path):
    for point, value in zip(grid("toeic", experiment)[:3], (0.7, 0.8, 0.9), strict=True):
        finish(job("toeic", *point), tmp_path, {"finetune": (accuracy(value), accuracy(1 - value))})
    found = report(tmp_path)
    assert [row["Rate"] for row in rows(found, name, Ours="best of 3")] == [best]
    if experiment == "learning_rates":
        assert [row["Rate"] for row in rows(found, name, Paper="chosen")] == ["3e-05", "1e-05", "1e-05"]
