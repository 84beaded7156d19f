from dataclasses import replace

import pytest

from lcp.report import parts
from lcp.report.paper import TABLES
from tests.reports import (
    UNKNOWN,
    edit_settings,
    finish,
    grid,
    job,
    pearson,
    rows,
    start,
    table,
    without_downloads,
)
from wordlab.errors import WordLabError
from wordlab.report.runs import Runs

TABLE4 = {
    "1 4e-05 1 128 8 pearson 0 2000": "0.796245",
    "2 5e-05 1 64 16 loss 0.01 1000": "0.799285",
    "3 4e-05 2 128 16 pearson 0.01 2000": "0.80589",
    "4 4e-05 3 128 8 loss 0 2000": "0.819013",
    "5 4e-05 3 64 8 pearson 0.01 2000": "0.827414",
    "6 5e-05 3 32 16 loss 0.02 1000": "0.784574",
    "7 4e-05 5 128 16 pearson 0 2000": "0.815554",
    "8 3e-05 5 64 8 loss 0 500": "0.818949",
    "9 4e-05 4 128 8 pearson 0.01 1000": "0.827172",
    "10 3e-05 4 64 16 loss 0.02 2000": "0.82385",
}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    without_downloads(monkeypatch)


def run(one, root, value, **own):
    stages = [*one.members, *one.groups, "ensemble"] if one.needs() else ["member"]
    return finish(one, root, {stage: own.get(stage, pearson(value)) for stage in stages})


def report(root):
    return parts(Runs.below(root).counted)


@pytest.mark.parametrize(
    ("experiment", "expected"),
    [
        ("table1", [(1, "0.3472"), (2, "0.4503"), (3, "0.8199"), (3, "0.8268"), (3, "0.8190")]),
        ("table2", [(1, "0.8258"), (2, "0.8268"), (3, "0.8252")]),
        ("table5", [(1, "0.7772"), (2, "0.7556"), (3, "0.7886")]),
        ("base_vs_large", [(1, "0.8190"), (2, None), (1, "0.7886"), (2, None)]),
        ("table4", list(enumerate(TABLE4.values(), 1))),
    ],
)
def test_each_job_of_a_grid_fills_its_row(experiment, expected, tmp_path):
    for number, point in enumerate(grid("lcp", experiment), 1):
        run(job("lcp", *point), tmp_path, number / 100)
    found = rows(report(tmp_path), f"lcp-{experiment.replace('_', '-')}")
    assert all(row["Ours seeds"] == 1 and "Settings" not in row for row in found)
    for row, (number, published) in zip(found[: len(expected)], expected, strict=True):
        assert row["Ours mean"] == number / 100
        assert row["Paper"] == published


def test_each_published_figure_stands_beside_the_papers_settings():
    shown = {one.experiment: {" ".join(row.cells): row.published for row in one.rows} for one in TABLES}
    assert shown["table2"] == {"90 10": "0.8258", "80 20": "0.8268", "70 30": "0.8252"}
    assert shown["table4"] == TABLE4


def test_the_classes_are_those_that_released_runs_record():
    """Another name needs a migration, or those runs would leave the paper's tables."""
    settings = [pair for one in TABLES for row in one.rows for pair in row.settings.items()]
    classes = {value for path, value in settings if path.endswith(".class")}
    assert classes == {"SvmMember", "ForestMember", "TransformerMember"}


def test_a_renamed_setting_is_an_error_and_not_an_empty_table(tmp_path):
    def rename(settings):
        for need in settings["needs"]:
            need["member"]["train"]["batch"] = need["member"]["train"].pop("batch_size")

    edit_settings(run(job("lcp"), tmp_path, 0.5), rename)
    with pytest.raises(WordLabError, match=r"needs the setting members\.\w+\.train\.batch_size"):
        report(tmp_path)


@pytest.mark.parametrize(
    ("override", "name"),
    [
        ("member=svm", "lcp-members-complex_single"),
        ("ensemble=roberta", "lcp-other-complex_single"),
        ("stack=quick", "lcp-stacks-complex_single"),
    ],
)
def test_an_unknown_setting_of_the_members_runs_makes_a_row_of_its_own_that_shows_it(
    override, name, tmp_path
):
    def make(value):
        stages = ["member", "roberta_token", "roberta_sentence", "ensemble"]
        return finish(job("lcp", override), tmp_path, dict.fromkeys(stages, pearson(value)))

    for number, extra in enumerate(UNKNOWN.values(), 1):
        edit_settings(
            make(number / 100), lambda own, extra=extra: [one.update(extra) for one in own["needs"] or [own]]
        )
    make(0.9)
    found = report(tmp_path)
    shown = {row["validation mean"]: row["Settings"] for row in rows(found, name)}
    assert shown.pop(0.9, None) is None
    assert shown == {number / 100: text for number, text in enumerate(UNKNOWN, 1)}
    beside = {row["Ours mean"] for part in found if "Paper" in part.header for row in part.records()}
    assert beside <= {0.9, None}


def test_an_unknown_setting_of_one_member_or_of_the_ensemble_says_whose_it_is(tmp_path):
    edit_settings(run(job("lcp"), tmp_path, 0.1), lambda own: own["needs"][0].update(novelty=3))
    edit_settings(run(job("lcp", "ensemble=bert"), tmp_path, 0.2), lambda own: own.update(novelty=3))
    run(job("lcp", "ensemble=roberta", "token_weight=0.5"), tmp_path, 0.3)
    found = report(tmp_path)
    assert {(row["test mean"], row["Settings"]) for row in rows(found, "lcp-other-complex_single")} == {
        (0.1, "novelty={bert_token: 3}"),
        (0.2, "novelty={ensemble: 3}"),
        (0.3, None),
    }
    assert [row["Model"] for row in rows(found, "lcp-table5") if row["Ours mean"]] == ["RoBERTa"]


def test_a_group_counts_once_a_seed_and_each_table_reads_its_split(tmp_path):
    whole, alone = job("lcp", "experiment=just_blue"), job("lcp", "ensemble=roberta")
    run(whole, tmp_path, 0.5, roberta=(pearson(0.82), pearson(0.76)))
    run(alone, tmp_path, 0.5, ensemble=(pearson(0.82), pearson(0.76)))
    run(replace(alone, seed=1), tmp_path, 0.5, ensemble=(pearson(0.84), pearson(0.78)))
    start(replace(whole, seed=2), tmp_path).error_file.write_text("out of memory")
    found = report(tmp_path)
    [validation], [test] = (rows(found, name, Model="RoBERTa") for name in ("lcp-table1", "lcp-table5"))
    assert (validation["Ours mean"], test["Ours mean"]) == pytest.approx((0.83, 0.77))
    assert (test["Ours seeds"], test["Ours status"]) == (2, "seed 2 failed")


@pytest.mark.parametrize(
    "change", ["experiment=small", "data=sample", "data.subtask=multi", "train.epochs=1", "token_weight=0.5"]
)
def test_other_settings_never_stand_beside_a_published_figure(change, tmp_path):
    run(job("lcp", change), tmp_path, 0.1234)
    shown = [part for part in report(tmp_path) if "0.1234" in part.markdown()]
    assert [part.name.split("-")[1] for part in shown] == ["members", "other"]
    assert not any("Paper" in part.header for part in shown)


def test_a_twins_ensemble_names_its_members_rows(tmp_path):
    run(
        job("lcp", "experiment=small"), tmp_path, 0.7, roberta_token=pearson(0.6), bert_sentence=pearson(None)
    )
    found = report(tmp_path)
    members = {row["Member"]: row for row in table(found, "lcp-members-complex_single").records()}
    assert [members["M4"][key] for key in ("Model", "Input", "test mean")] == [
        "distilroberta-base",
        "token",
        0.6,
    ]
    assert members["M1"]["test status"] == "undefined"
    assert [row["Weighted members"] for row in rows(found, "lcp-other-complex_single")] == [
        *("0.8 M2 + 0.2 M1", "0.8 M4 + 0.2 M3", "mean(0.8 M2 + 0.2 M1, 0.8 M4 + 0.2 M3)")
    ]
