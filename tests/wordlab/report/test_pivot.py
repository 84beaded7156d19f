import csv
import statistics

import pytest

import wordlab
from tests.reports import ask
from wordlab.cli import main
from wordlab.core.atomic import write_json

SCORES = {("pos", 200): (0.6, 0.7), ("pos", 1000): (0.8, 0.84), ("mixed", 200): (0.5, 0.9)}


def answers(right):
    return [
        {"question": f"Q{at} ___", "options": ["a", "b"], "answer": "a", "correct": at < right}
        for at in range(50)
    ]


@pytest.fixture
def root(tmp_path):
    for (augment, size), scores in SCORES.items():
        for seed, score in enumerate(scores):
            words = f"augment={augment}", f"augment.size={size}", f"seed={seed}"
            ask("toeic", tmp_path / "runs", *words, score=score, test_rows=answers(round(50 * score)))
    for decay, score in {0: 0.3, 0.1: 0.4}.items():
        ask("lcp", tmp_path / "runs", f"train.weight_decay={decay}", score=score)
    return tmp_path / "runs"


@pytest.fixture
def report(root, capsys):
    def call(arguments, table="toeic-pivot"):
        status = main(["report", str(root), "-o", str(root.parent), *arguments.split()])
        printed, error = capsys.readouterr()
        if status:
            return error
        return list(csv.DictReader((root.parent / f"{table}.csv").read_text().splitlines())), printed

    return call


def test_cells_hold_the_mean_and_spread_of_the_seeds_that_were_asked_for(report, root):
    rows, printed = report("--rows augment.size --columns augment --measure test/accuracy")
    assert [row["augment.size"] for row in rows] == ["200", "1000"]
    for (augment, size), scores in SCORES.items():
        [row] = [row for row in rows if row["augment.size"] == str(size)]
        shown = [float(row[f"augment={augment} {part}"]) for part in ("mean", "sd", "seeds")]
        assert shown == pytest.approx([50 * statistics.mean(scores), 50 * statistics.stdev(scores), 2])
    assert rows[1]["augment=mixed mean"] == "" and "lcp" not in printed
    assert (root.parent / "toeic-pivot.tex").exists()


def test_an_ensembles_members_stay_out_of_its_table(report):
    rows, printed = report("--rows train.weight_decay", "lcp-pivot")
    assert [(row["train.weight_decay"], row["validation/pearson mean"]) for row in rows] == [
        ("0", "0.3"),
        ("0.1", "0.4"),
    ]
    assert "also" not in printed


def test_runs_that_differ_in_more_than_the_seed_get_a_row_each(report):
    rows, printed = report("--rows augment")
    assert [(row["augment"], int(row["augment.size"])) for row in rows] == sorted(SCORES)
    assert "also split by augment.size" in printed
    rows, printed = report("--rows augment --where augment.size=2e2")
    assert [float(row["validation/accuracy mean"]) for row in rows] == pytest.approx([70, 65])


def test_runs_that_no_key_tells_apart_are_named(report, root):
    edited = ask("toeic", root, "augment=pos", "augment.size=200", "seed=2")
    write_json(edited.record_file, edited.record() | {"variant": "of an edited file"})
    rows, _ = report("--rows augment --where augment.size=200 augment=pos")
    assert {row["validation/accuracy seeds"]: row["Run"] for row in rows}["1"] == edited.path.name


def test_the_seed_is_an_axis_and_an_unfinished_one_is_told(report, root):
    ask("toeic", root, "augment=pos", "augment.size=200", "seed=2", score=None)
    [row], _ = report("--columns seed --where augment=pos,augment.size=200")
    assert (row["seed=0 mean"], row["seed=1 mean"], row["seed=2 status"]) == ("60.0", "70.0", "interrupted")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("--rows augment.sise", "Did you mean augment.size?"),
        ("--rows weight_decay --where task=lcp", "Did you mean train.weight_decay?"),
        ("--measure val/pearson", "Did you mean validation/pearson?"),
        ("--measure test/acuracy", "Did you mean test/accuracy?"),
        ("--rows augment --measure test/pearson", "No one task"),
        ("--rows augment --columns augment", "each key once"),
        ("--where augment=lemma", "Here augment is - or mixed or pos"),
        ("--compare augment=pos augment=mixed", "Add a value for augment.size"),
        ("--compare augment=mixed augment=mixed,seed=0", "on both sides"),
        ("--compare augment=mixed train.weight_decay=0", "cannot be compared"),
    ],
)
def test_a_mistake_gets_its_cure(report, arguments, hint):
    assert hint in report(arguments)


def test_groups_of_seeds_are_compared(report, root):
    ask("toeic", root, "augment=mixed", "augment.size=200", "seed=2", score=None)
    [row], printed = report("--compare augment=mixed augment=pos,augment.size=1000", "comparison")
    assert (row["A"], row["B"], row["Gain of B"]) == ("70.00", "82.00", "12.00")
    assert "(seeds 0, 1; seed 2 interrupted)" in printed and "both the seeds and the examples" in printed


def test_the_dataframe_has_a_row_for_each_run_and_split(root):
    ask("toeic", root, "augment=none", score=None)
    frame = wordlab.results(root)
    assert len(frame) == 2 * 8 + 1 and frame["split"].isna().sum() == 1
    means = frame[frame["split"] == "validation"].groupby(["augment", "augment.size"])["accuracy"].mean()
    assert means.to_dict() == pytest.approx({key: statistics.mean(own) for key, own in SCORES.items()})
    assert len(wordlab.results(root, parts=True)) == len(frame) + 2 * (6 + 8)
