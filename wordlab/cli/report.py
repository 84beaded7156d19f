"""`wordlab report`: the papers' tables, or a table by the user's own axes, and a comparison."""

import argparse
from pathlib import Path

from wordlab.errors import WordLabError
from wordlab.io.command import BAD_ROWS, tell
from wordlab.io.output import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the output_dir of the runs")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="also write Markdown, CSV, LaTeX, PNG and PDF there"
    )
    for option, metavar, about in [
        (
            "--rows",
            "KEY",
            "in place of the papers' tables, make one with a row for each value of these config keys",
        ),
        ("--columns", "KEY", "and with a column for each value of these"),
        ("--where", "KEY=VALUE", "use only the runs with these settings, in that table and in --compare"),
    ]:
        parser.add_argument(option, nargs="+", action="extend", default=[], metavar=metavar, help=about)
    parser.add_argument(
        "--measure",
        metavar="SPLIT/NAME",
        help="what that table shows, such as test/accuracy (default: the validation score)",
    )
    parser.add_argument(
        "--compare",
        nargs=2,
        default=(),
        metavar=("A", "B"),
        help="add a paired test of two runs, or of two groups of seeds, as in augment=pos augment=mixed",
    )


def run(arguments: argparse.Namespace) -> int:
    from lcp.report import JUST_BLUE
    from toeic.report import BERTOEIC
    from wordlab.report.axes import select, trials
    from wordlab.report.comparison import Side, compare
    from wordlab.report.document import Report
    from wordlab.report.pivot import pivot
    from wordlab.report.runs import Runs

    if arguments.output:
        check_output(arguments.output / "report.md", [], endings=[".md"])
    tasks, runs = [BERTOEIC, JUST_BLUE], Runs.below(arguments.folder)
    pivots = arguments.rows or arguments.columns or arguments.measure or arguments.where
    found = trials(runs) if pivots or arguments.compare else []
    if pivots and not found:
        raise WordLabError(
            f"No run below {runs.root} was asked for by a command. `wordlab runs` lists what is there."
        )
    if arguments.where:
        found = select(found, " ".join(arguments.where))
    if pivots:
        report = Report(pivot(found, tasks, arguments.rows, arguments.columns, arguments.measure))
    else:
        report = Report.of(runs, tasks)
    if arguments.compare:  # last, where a terminal leaves it in view
        first, second = (Side.named(name, runs, found) for name in arguments.compare)
        report = Report([*report.parts, compare(first, second, tasks)])

    if arguments.output:
        report.save(arguments.output)
    print(report.markdown(), end="")
    if arguments.output:
        tell(f"Wrote {arguments.output / 'report.md'}, with its tables and figures beside it.")
    for _, reason in runs.unreadable:
        tell(f"Left out: {reason}")
    return BAD_ROWS if runs.unreadable else 0
