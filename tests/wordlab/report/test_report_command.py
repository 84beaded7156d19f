import csv
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

from tests.reports import accuracy, finish, job, start, train_tiny_runs
from wordlab.cli import main

NOTEBOOKS = sorted((Path(__file__).parents[3] / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_backbone):
    root = tmp_path_factory.mktemp("runs")
    return root, train_tiny_runs(root, tiny_backbone("roberta"))


@pytest.fixture
def report(capsys):
    def call(*arguments):
        return main(["report", *map(str, arguments)]), *capsys.readouterr()

    return call


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def sample(seed=0):
    return replace(job("toeic", "experiment=sample", "augment=none"), seed=seed)


def answered(root, seed, right, stem="Q", step=1):
    rows = [
        {"id": str(place), "question": f"{stem}{number} ___", "options": ["a", "b"], "answer": "a"}
        | {"correct": number in right}
        for place, number in enumerate(range(20)[::step])
    ]
    return finish(sample(seed), root, {"finetune": accuracy(len(right) / 20)}, test_rows=rows).path


def test_real_runs_are_reported_as_their_jobs_measured_them(trained, report, tmp_path):
    root, folders = trained
    status, printed, _ = report(root, "-o", tmp_path)
    assert status == 0
    assert printed == (tmp_path / "report.md").read_text()

    [row], stages = read(tmp_path / "toeic-other-sample-mask.csv"), folders["toeic"].metrics()["stages"]
    for column, stage in [("Only Aug", "augmented"), ("With FT", "finetune")]:
        test = stages[stage]["test"]
        shown = [float(row[f"{column} {key}"]) / 100 for key in ("mean", "low", "high")]
        assert shown == pytest.approx([test["accuracy"], *test["interval"]])

    shown = [*read(tmp_path / "lcp-members-sample.csv"), *read(tmp_path / "lcp-other-sample.csv")]
    measured = [splits["test"]["pearson"] for splits in folders["lcp"].metrics()["stages"].values()]
    assert {float(row["test mean"]) for row in shown} == set(measured)
    assert {row["Ours status"] for row in read(tmp_path / "lcp-table5.csv")} == {"missing"}


@pytest.mark.parametrize(("task", "measure"), [("toeic", "accuracy"), ("lcp", "pearson")])
def test_real_runs_can_be_compared(task, measure, trained, report, tmp_path):
    root, folders = trained
    need = folders[task].record()["needs"][0]
    assert report(root, "-o", tmp_path, "--compare", need, folders[task].path)[0] == 0
    [row], stages = read(tmp_path / "comparison.csv"), list(folders[task].metrics()["stages"].values())
    scale = 100 if task == "toeic" else 1
    expected = [scale * stage["test"][measure] for stage in (stages[0], stages[-1])]
    assert [float(row["A"]), float(row["B"])] == pytest.approx(expected, abs=scale * 1e-4)


def test_examples_are_paired_by_what_they_say(report, tmp_path):
    first, second = answered(tmp_path, 0, range(10)), answered(tmp_path, 1, range(1, 18), step=-1)
    assert report(tmp_path, "-o", tmp_path / "out", "--compare", first, second)[0] == 0
    [row] = read(tmp_path / "out/comparison.csv")
    assert row["Evidence"] == "only A is right on 1, only B on 8"
    assert float(row["p"]) == pytest.approx(2 * (1 + 9) / 2**9, abs=1e-4)


def test_comparisons_that_make_no_sense_are_refused(trained, report, tmp_path):
    first = answered(tmp_path, 0, range(10))
    others = {
        "different data": answered(tmp_path, 1, range(10), stem="Other"),
        "its state is interrupted": start(sample(2), tmp_path).path,
        "cannot be compared": trained[1]["lcp"].path,
        "is not a run's folder": "nothing",
    }
    for reason, second in others.items():
        status, printed, error = report(tmp_path, "-o", tmp_path / "out", "--compare", first, second)
        assert (status, printed, reason in error) == (2, "", True)
    assert not (tmp_path / "out").exists()


def test_copies_and_damaged_runs_are_listed_and_not_counted(report, tmp_path):
    root = tmp_path / "runs"
    start(sample(), root / "an earlier copy")
    kept = answered(root, 0, range(10))
    shutil.copytree(kept, root / "z copy")
    (answered(root, 1, range(20)) / "metrics.json").write_text("{")
    status, _, error = report(root, "-o", tmp_path)
    assert (status, "damaged" in error) == (1, True)
    states = [row["State"] for row in read(tmp_path / "runs.csv")]
    assert states == ["complete", "copy, complete", "copy, interrupted", "unreadable"]
    [row] = read(tmp_path / "toeic-other-sample-mask.csv")
    assert (row["With FT mean"], row["With FT seeds"], row["With FT status"]) == ("50.0", "1", "")


def test_a_wrong_folder_is_refused(report, tmp_path):
    assert "no runs below" in report(tmp_path)[2]
    assert "is not a folder" in report(tmp_path / "nowhere")[2]
    assert "cannot be written" in report(tmp_path, "-o", answered(tmp_path, 0, []) / "run.json")[2]


def test_a_report_needs_no_torch(trained):
    check = "import sys, wordlab.cli; sys.exit(wordlab.cli.main() or 'torch' in sys.modules)"
    run = trained[1]["lcp"].path
    command = [sys.executable, "-c", check, "report", trained[0], "--compare", run, run]
    for arguments in (command, [*command, "--rows", "backbone"], [*command[:3], "runs", trained[0]]):
        assert subprocess.run(arguments, capture_output=True).returncode == 0


def test_importing_wordlab_loads_no_library():
    check = "import sys, wordlab; sys.exit(any(name in sys.modules for name in ('pandas', 'numpy', 'yaml')))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_tensorboard_gets_each_runs_own_settings(trained):
    def hparams(folder):
        tags = EventAccumulator(str(folder / "tensorboard")).Reload().PluginTagToContent("hparams")
        values = metadata.parse_session_start_info_plugin_data(tags[metadata.SESSION_START_INFO_TAG]).hparams
        return {key: getattr(value, value.WhichOneof("kind")) for key, value in values.items()}

    toeic, lcp = trained[1]["toeic"], trained[1]["lcp"]
    assert (
        hparams(toeic.path).items() >= {"finetune.batch_size": 64, "head.freeze_embeddings": "true"}.items()
    )
    assert hparams(lcp.path).items() >= {"train.held_out": 0.9, "members.bert_token.train.epochs": 1}.items()
    first_stage, member = (hparams(run.path.with_name(run.record()["needs"][0])) for run in (toeic, lcp))
    assert "finetune.batch_size" not in first_stage and first_stage["augment.size"] == 32
    assert "train.weight_decay" in member and not any(key.startswith("members.") for key in member)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("augmented_questions", "800 questions"),
        ("sweep_results", "McNemar"),
        ("error_analysis", "largest errors"),
        pytest.param("plain_trainer", "test/accuracy", marks=pytest.mark.hub),
    ],
)
def test_the_notebooks_run(name, shown, trained, tmp_path):
    import nbclient
    import nbformat

    assert len(NOTEBOOKS) == 4
    notebook = nbformat.read(NOTEBOOKS[0].with_stem(name), as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.execute(env=os.environ | {"WORDLAB_RUNS": str(trained[0])})
    assert shown in str([cell.get("outputs") for cell in notebook.cells])
