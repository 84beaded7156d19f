"""`toeic augment`: write a set of generated questions."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from toeic.augment import STRATEGIES, AugmentedSet, Corpus, ExamStrategy, Strategy, generate
from toeic.question import Question
from wordlab.core.checks import check_settings, whole
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone

_COLUMNS = ("id", "question", "options", "answer", "strategy")
_STRATEGIES = STRATEGIES | {ExamStrategy.name: ExamStrategy}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        nargs="+",
        metavar="CORPUS",
        help="a text, table or CoNLL-U file, nltk:brown, hf:OWNER/NAME, data:NAME or sample",
    )
    parser.add_argument(
        "--strategy",
        choices=list(_STRATEGIES),
        default="mixed",
        help="how wrong options are chosen (default: mixed)",
    )
    parser.add_argument(
        "--backbone",
        metavar="MODEL",
        help=f"the masked LM that checks exam's options (default: {ExamStrategy.backbone.name})",
    )
    parser.add_argument("--size", type=int, default=100_000, help="how many questions (default: 100000)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same set (default: 0)")
    parser.add_argument("--column", help="a table's column of English text (default: sentence or text)")
    parser.add_argument(
        "--exclude",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="QUESTION_FILE",
        help="validation and test questions, whose sentences must not be used",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help=".jsonl, .csv or .tsv"
    )


def run(arguments: argparse.Namespace) -> int:
    from wordlab.io.output import check_output, write_rows

    check_settings(_questions, vars(arguments))
    strategy = _strategy(arguments.strategy, arguments.backbone)
    inputs = [Path(source).expanduser() for source in arguments.corpus]
    check_output(arguments.output, inputs + arguments.exclude)
    questions = _questions(arguments, strategy, arguments.size)
    write_rows(arguments.output, questions.rows(), _COLUMNS)
    print(f"Wrote {len(questions):,} questions to {arguments.output}.", questions.summary(), file=sys.stderr)
    return 0


def _questions(
    arguments: argparse.Namespace, strategy: Strategy, size: Annotated[int, whole(1), "--size"]
) -> AugmentedSet:
    held_out = [question for path in arguments.exclude for question in _every_question(path)]
    return generate(Corpus(arguments.corpus, arguments.column), strategy, size, arguments.seed, held_out)


def _strategy(name: str, backbone: str | None) -> Strategy:
    strategy = _STRATEGIES[name]()
    if backbone and not hasattr(strategy, "backbone"):
        raise WordLabError(
            f"The {name} strategy uses no model. Leave out --backbone, or add --strategy exam."
        )
    return replace(strategy, backbone=Backbone(backbone)) if backbone else strategy  # type: ignore[call-arg]


def _every_question(path: Path) -> list[Question]:
    from toeic.reading import read_questions
    from wordlab.io.output import printable

    reading = read_questions(path)
    if reading.bad_rows:
        raise WordLabError(
            f"{len(reading.bad_rows)} of the questions to exclude cannot be read, so their sentences could "
            f"leak into the set. Correct or remove them. The first is {printable(str(reading.bad_rows[0]))}"
        )
    return reading.records
