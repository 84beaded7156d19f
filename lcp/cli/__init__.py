"""The `lcp` command. Libraries are imported inside each tool, to keep `--help` quick."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lcp.item import Item
from wordlab.errors import WordLabError
from wordlab.io.command import add_column_option, deliver, report_problems, run_command, tell
from wordlab.io.output import ENDINGS, check_output, write_rows
from wordlab.io.problems import BadRow, Reading

if TYPE_CHECKING:
    from lcp.predictor import Predictor

PAGE_ENDINGS = (".html", ".htm")

_FILE_NAME = re.compile(r"\.(jsonl?|[ct]sv|txt|xlsx?|ods|gz)$", re.IGNORECASE)


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(build_parser(), argv)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lcp", description="Score how hard English words are, from 0 (very easy) to 1 (very difficult)."
    )
    tools = parser.add_subparsers(title="tools", metavar="TOOL")

    def add_tool(name: str, summary: str) -> argparse.ArgumentParser:
        tool = tools.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        tool.add_argument(
            "--model", metavar="RUN", help="a trained run's folder (default: the built-in lexical model)"
        )
        return tool

    predict = add_tool("predict", "score the words of a table or a word list, or words of one sentence")
    predict.add_argument("source", metavar="FILE|SENTENCE", help="a file; or, with --word, a sentence")
    predict.add_argument(
        "--word", action="append", help="a word or phrase of the sentence to score (repeatable)"
    )
    predict.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="a .jsonl, .csv or .tsv file (default: print)"
    )
    add_column_option(predict)
    predict.add_argument(
        "--label-range",
        nargs=2,
        type=float,
        default=(0, 1),
        metavar=("LOW", "HIGH"),
        help="the scale of the file's labels, if it has any (default: 0 1)",
    )
    predict.set_defaults(run=_predict)

    annotate = add_tool("annotate", "shade each word of a text by its complexity")
    annotate.add_argument("text_file", type=Path, metavar="TEXT_FILE", help="plain text")
    annotate.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="an .html page, or a .jsonl, .csv or .tsv table with a row for each word",
    )
    annotate.add_argument("--table", type=Path, metavar="FILE", help="also write the table, beside the page")
    annotate.set_defaults(run=_annotate)
    return parser


def _predict(arguments: argparse.Namespace) -> int:
    from lcp.cli.agreement import describe_agreement

    if arguments.output:
        check_output(arguments.output, [] if arguments.word else [Path(arguments.source)])
    reading = _read_sentence(arguments) if arguments.word else _read_file(arguments)
    items = reading.records
    predictor = _load_predictor(arguments.model)
    estimates = predictor.estimate(items)

    columns = ["id", "token", "prediction", *(("low", "high") if predictor.coverage else ())]
    if any(item.complexity is not None for item in items):
        columns.append("complexity")
    if reading.bad_rows:
        columns.append("error")
    predicted = reading.replaced(
        {"id": item.id, "token": item.token, **estimate.rounded()._asdict(), "complexity": item.complexity}
        for item, estimate in zip(items, estimates, strict=True)
    )
    rows = (row.row() | {"token": None} if isinstance(row, BadRow) else row for row in predicted.rows)
    deliver(rows, columns, arguments.output)
    for line in describe_agreement(items, estimates):
        tell(line)
    return report_problems(reading)


def _read_sentence(arguments: argparse.Namespace) -> Reading[Item]:
    from lcp.reading import make_item

    sentence = arguments.source
    # Unlike Path.is_file, this takes a sentence that is too long to be a file's name.
    if os.path.isfile(sentence) or _FILE_NAME.search(sentence):  # noqa: PTH113
        raise WordLabError(
            f"{sentence!r} looks like a file's name, but --word goes with a sentence. To read a file, "
            "leave --word out. If it is a sentence, end it with a full stop."
        )
    if arguments.columns:
        raise WordLabError("--column goes with a file, and --word with a sentence. Leave one of them out.")
    return Reading([make_item(sentence, word, id=str(n)) for n, word in enumerate(arguments.word, 1)])


def _read_file(arguments: argparse.Namespace) -> Reading[Item]:
    from lcp.reading import read_items

    if not os.path.exists(arguments.source):  # noqa: PTH110
        raise WordLabError(
            f"There is no file {arguments.source!r}. Check its name, or, if it is a sentence, "
            "say which word to score with --word."
        )
    # Predicting needs no labels, so a teacher's own column of levels must not stop it.
    unasked = "complexity" not in arguments.columns
    return read_items(
        Path(arguments.source), arguments.columns, tuple(arguments.label_range), ignore_other_labels=unasked
    )


def _annotate(arguments: argparse.Namespace) -> int:
    from lcp.annotate import annotate, check_length
    from lcp.annotate.page import write_page
    from wordlab.io.text import read_text

    source, output, table = arguments.text_file, arguments.output, arguments.table
    check_output(output, [source], endings=PAGE_ENDINGS + ENDINGS)
    if table:
        check_output(table, [source])
    text = read_text(source)
    check_length(text, str(source))
    annotation = annotate(text, _load_predictor(arguments.model))
    for target in filter(None, (output, table)):
        if target.suffix.lower() in PAGE_ENDINGS:
            write_page(target.resolve(), annotation, title=source.name)
        else:
            write_rows(target, (word.as_row() for word in annotation.words), annotation.columns)
        tell(f"Wrote {target}")
    return 0


def _load_predictor(model: str | None) -> "Predictor":
    from lcp.predictor import Predictor

    predictor = Predictor.load(model)
    tell(f"Model: {predictor.name}")
    return predictor
