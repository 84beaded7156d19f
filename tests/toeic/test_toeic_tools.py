"""`toeic solve`, `toeic audit` and the Python API."""

import csv
import json

import pytest

from toeic import Question, Solver
from toeic.audit import audit, wrong_key_probability
from toeic.cli import main
from toeic.evaluation.solution import Solution
from wordlab.errors import WordLabError
from wordlab.io.problems import BadRow

OPTIONS = ["is", "are", "be", "am"]


@pytest.fixture
def toeic(tiny_backbone):
    return lambda *arguments: main([*map(str, arguments), "--model", str(tiny_backbone())])


def write_bank(path, rows):
    path.write_text("".join(json.dumps({"options": OPTIONS, "answer": "is"} | row) + "\n" for row in rows))
    return path


def test_solve_reads_the_kaggle_format_and_agrees_with_the_api(toeic, tiny_backbone, tmp_path, capsys):
    row = dict(zip("1234", OPTIONS, strict=True)) | {"anwser": "is", "question": "He___ late."}
    (tmp_path / "bank.json").write_text(json.dumps({"7": row}))
    assert toeic("solve", tmp_path / "bank.json", "-o", tmp_path / "out.jsonl") == 0
    written = json.loads((tmp_path / "out.jsonl").read_text())
    (solution,) = Solver.load(tiny_backbone()).solve([{"question": "He ___ late.", "options": OPTIONS}])
    assert (written["id"], written["prediction"], written["answer"]) == ("7", solution.prediction, "is")
    assert written["correct"] == (solution.prediction == "is")
    assert written["probabilities"] == pytest.approx(solution.probabilities, abs=1e-6)
    assert sum(solution.probabilities) == pytest.approx(1)
    assert "Calibration error" in capsys.readouterr().err


def test_a_typed_question_is_printed_filled_in(toeic, capsys):
    assert toeic("solve", "He ___ late.", "--options", *OPTIONS) == 0
    sentence, *lines = capsys.readouterr().out.splitlines()
    best = max(lines, key=lambda line: float(line.split("%")[0]))
    assert [line.split()[1] for line in lines] == OPTIONS
    assert sentence == f"He {best.split()[1]} late."


def test_bad_rows_keep_their_place_and_formulas_stay_text(toeic, tmp_path, capsys):
    rows = [
        {"question": "=SUM(A1) ___ late."},
        {"question": "No blank."},
        {"question": "It ___ long.", "options": ["is", "zq " * 100]},
        {"question": "She ___ here."},
    ]
    assert toeic("solve", write_bank(tmp_path / "bank.jsonl", rows), "-o", tmp_path / "out.csv") == 1
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["id"], bool(row["prediction"]), bool(row["error"])) for row in written] == [
        ("1", True, False),
        ("2", False, True),
        ("3", False, True),
        ("4", True, False),
    ]
    assert written[0]["question"].startswith("'=")
    errors = capsys.readouterr().err
    assert "bank.jsonl, line 2" in errors and "the limit is 128" in errors


def test_an_output_never_replaces_its_input(toeic, tmp_path):
    bank = write_bank(tmp_path / "bank.jsonl", [{"question": "He ___ late."}])
    before = bank.read_bytes()
    assert toeic("solve", bank, "-o", bank) == toeic("audit", bank, "-o", bank) == 2
    assert bank.read_bytes() == before


def test_mistakes_get_a_message(toeic, tiny_backbone, tmp_path, capsys):
    assert toeic("solve", "He ___ late.") == 2
    assert "--options" in capsys.readouterr().err
    assert toeic("audit", write_bank(tmp_path / "bank.jsonl", [{"question": "He ___.", "answer": None}])) == 2
    assert "no keys" in capsys.readouterr().err
    with pytest.raises(WordLabError, match="takes a list"):
        Solver.load(tiny_backbone()).solve(tmp_path / "bank.jsonl")
    with pytest.raises(WordLabError, match=r"Question 2: .*blank"):
        Solver.load(tiny_backbone()).solve(
            [{"question": text, "options": OPTIONS} for text in ("A ___.", "B.")]
        )


def solved(id, stem, probabilities, options=OPTIONS, answer=0):
    return Solution(Question(id, f"{stem} ", ".", tuple(options), answer), probabilities)


def test_audit_lists_wrong_keys_most_certain_first_and_then_the_rest():
    sure = (0.97, 0.01, 0.01, 0.01)
    suspects = audit(
        [
            solved("fine", "It", sure),
            solved("repeat", "IT", sure[::-1], OPTIONS[::-1], 3),
            solved("close call", "We", (0.3, 0.6, 0.05, 0.05)),
            solved("likely", "You", (0.001, 0.997, 0.001, 0.001)),
            BadRow("unread", "bank.csv", "row 6", "it has no blank"),
            solved("twins", "He", (0.49, 0.49, 0.01, 0.01), ["is", "is", "be", "am"]),
            solved("same stem", "It", sure, ["rains", "rain", "raining", "rainy"]),
            solved("certain", "I", (1e-6, 0, 0, 1 - 1e-6)),
        ]
    )
    assert [(suspect.id, suspect.reason) for suspect in suspects] == [
        ("certain", "wrong key"),
        ("likely", "wrong key"),
        ("repeat", "repeated"),
        ("unread", "malformed"),
        ("twins", "malformed"),
    ]
    assert (suspects[0].answer, suspects[0].suggested) == ("is", "am")


def test_with_no_evidence_a_key_is_as_suspect_as_any():
    assert wrong_key_probability(solved("1", "It", (0.25,) * 4)) == pytest.approx(0.05)


def test_audit_writes_a_row_for_each_suspect(toeic, tmp_path):
    bank = write_bank(tmp_path / "bank.jsonl", [{"question": text} for text in ("A ___.", "A ___.", "None.")])
    assert toeic("audit", bank, "-o", tmp_path / "out.jsonl") == 1
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(row["id"], row["reason"]) for row in rows] == [("2", "repeated"), ("3", "malformed")]
    assert all({"answer", "suggested"} <= row.keys() for row in rows)
