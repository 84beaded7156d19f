"""The `toeic` command. Libraries are imported inside each tool, to keep `--help` quick."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toeic.cli import augment, split
from toeic.question import Question
from wordlab.errors import WordLabError
from wordlab.io.command import add_column_option, deliver, report_problems, run_command, tell
from wordlab.io.output import check_output, printable
from wordlab.io.problems import BadRow, Reading

if TYPE_CHECKING:
    from toeic.evaluation.solution import Solution


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(build_parser(), argv)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="toeic", description="Solve, check and make fill-in-the-blank questions."
    )
    tools = parser.add_subparsers(title="tools", metavar="TOOL")

    def add_tool(name: str, summary: str, run: Any) -> argparse.ArgumentParser:
        tool = tools.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        tool.set_defaults(run=run)
        return tool

    solve = add_tool("solve", "answer a file of questions, or one typed question", _solve)
    solve.add_argument(
        "source", metavar="FILE|QUESTION", help="a file; or, with --options, a sentence with ___"
    )
    solve.add_argument(
        "--options", nargs="+", metavar="OPTION", help="the typed question's two to five options"
    )
    audit = add_tool(
        "audit", "list the questions with a wrong key, and the malformed and repeated ones", _audit
    )
    audit.add_argument("source", metavar="FILE", help="questions with their keys")
    divide = add_tool("split", "divide a bank for training, validation and testing", split.run)
    split.add_arguments(divide)
    for tool in (solve, audit):
        tool.add_argument(
            "--model",
            metavar="RUN|HUB_ID",
            help="a trained run's folder, or a masked language model (default: a cascade of three)",
        )
        tool.add_argument(
            "-o", "--output", type=Path, metavar="FILE", help=".jsonl, .csv or .tsv (default: print)"
        )
    for tool in (solve, audit, divide):
        tool.add_argument(
            "--key-base", type=int, choices=(0, 1), help="the number of the first option in keys"
        )
        add_column_option(tool)
    augment.add_arguments(add_tool("augment", "make questions from plain text", augment.run))
    return parser


def _solve(arguments: argparse.Namespace) -> int:
    from toeic.evaluation.solution import measure

    reading = _solved(_read_typed(arguments) if arguments.options else _read_file(arguments), arguments)
    keyed = [solution for solution in reading.records if solution.answer is not None]
    if arguments.options and not arguments.output and reading.records:
        _print_typed(reading.records[0])
        return 0
    columns = ["id", "prediction", "probabilities"] + ["answer", "correct"] * bool(keyed)
    columns += ["question", "options"] * bool(arguments.output) + ["error"] * bool(reading.bad_rows)
    deliver((row.row() for row in reading.rows), columns, arguments.output)
    if keyed:
        metrics = measure(keyed)
        tell(
            "Accuracy {accuracy:.2%} ({correct:,} of {count:,}; 95% interval {interval[0]:.1%} to "
            "{interval[1]:.1%}). Calibration error {calibration_error:.1%}.".format(**metrics)
        )
    return report_problems(reading)


def _audit(arguments: argparse.Namespace) -> int:
    from toeic.audit import audit

    questions = _read_file(arguments)
    if questions.records and all(question.answer is None for question in questions.records):
        raise WordLabError(
            f"{arguments.source} has no keys to check. Name their column with --column answer=NAME."
        )
    reading = _solved(questions, arguments)
    suspects = audit(reading.rows)
    columns = ["id", "reason", "answer", "suggested", "probability", "detail", "question"]
    deliver((suspect.row() for suspect in suspects), columns, arguments.output)
    reasons = "".join(
        f", {reason}: {count:,}" for reason, count in Counter(s.reason for s in suspects).items()
    )
    tell(f"Questions: {len(reading.rows):,}, suspect: {len(suspects):,}{reasons}.")
    return report_problems(reading)


def _read_typed(arguments: argparse.Namespace) -> Reading[Question]:
    from toeic.reading import parse_question

    if arguments.output:
        check_output(arguments.output, [])
    return Reading([parse_question(arguments.source, arguments.options)])


def _read_file(arguments: argparse.Namespace) -> Reading[Question]:
    from toeic.reading import read_questions

    # Unlike Path.exists, this takes a sentence that is too long to be a file's name.
    if not os.path.exists(arguments.source):  # noqa: PTH110
        hint = " If it is a question, give its --options." * ("options" in arguments)
        raise WordLabError(f"There is no file {arguments.source!r}.{hint}")
    if arguments.output:
        check_output(arguments.output, [Path(arguments.source)])
    return read_questions(Path(arguments.source), arguments.columns, arguments.key_base)


def _solved(reading: Reading[Question], arguments: argparse.Namespace) -> Reading[Solution]:
    """The same rows, with each question solved or refused."""
    if not reading.records:
        return Reading(reading.bad_rows, reading.notes)
    from toeic.solver import Solver

    solver = Solver.load(arguments.model)
    tell(f"Model: {solver.name}")
    checked = reading.replaced(
        BadRow(question.id, arguments.source, f"question {question.id}", cause) if cause else question
        for question, cause in zip(reading.records, solver.refusals(reading.records), strict=True)
    )
    return checked.replaced(solver.solve(checked.records))


def _print_typed(solution: Solution) -> None:
    print(printable(solution.question.filled(solution.prediction)))
    for option, probability in zip(solution.question.options, solution.probabilities, strict=True):
        print(f"{probability:8.1%}  {printable(option)}")
