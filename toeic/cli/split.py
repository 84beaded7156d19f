"""`toeic split`: write the parts that a run with `data.path=BANK` uses."""

import argparse
from pathlib import Path
from typing import Annotated, Any

from toeic.question import GAP, Question
from wordlab.core.checks import check_settings, number
from wordlab.errors import WordLabError
from wordlab.io.command import report_problems, tell
from wordlab.io.output import check_output, write_rows

_PARTS = ("test", "validation", "train")
_COLUMNS = ("id", "question", "options", "answer")
_Share = Annotated[float, number("between 0 and 0.5", lambda share: 0 < share < 0.5), "--share"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="FILE", help="questions with their keys")
    parser.add_argument(
        "--share", type=float, default=0.1, help="for validation, and as much for testing (default: 0.1)"
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same parts (default: 0)")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="gets a .jsonl file for each part"
    )


def run(arguments: argparse.Namespace) -> int:
    from toeic.reading import read_questions

    check_settings(_divide, vars(arguments))
    outputs = [arguments.output / f"{part}.jsonl" for part in _PARTS]
    for output in outputs:
        check_output(output, [arguments.source])
    reading = read_questions(arguments.source, arguments.columns, arguments.key_base, require_key=True)
    if any(GAP in question.before + question.after for question in reading.records):
        raise WordLabError(
            f"{arguments.source} has passages with several blanks, which cannot be written as single "
            "questions. A run splits such a file itself, with data.path=FILE."
        )
    parts = _divide(reading.records, arguments.share, arguments.seed)
    if not all(parts):
        report_problems(reading)
        raise WordLabError(f"{arguments.source} has too few distinct questions to fill three parts.")
    for output, part in zip(outputs, parts, strict=True):
        write_rows(output, map(_row, part), _COLUMNS)
        tell(f"Wrote {len(part):,} questions to {output}.")
    return report_problems(reading)


def _divide(questions: list[Question], share: _Share, seed: int) -> list[list[Question]]:
    from toeic.reading.repeats import seeded_split

    return seeded_split(questions, [share] * 2, seed)


def _row(question: Question) -> dict[str, Any]:
    from toeic.reading.options import LETTERS

    # Letters, since the text of "no word" would read as no key.
    letter = LETTERS[question.answer or 0]
    return {"id": question.id, "question": question.text, "options": question.options, "answer": letter}
