"""The `wordlab` command: reports, and fetching for machines without a network."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from wordlab.cli import export, fetch
from wordlab.io.command import BAD_ROWS, run_command, tell
from wordlab.io.output import check_output


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="wordlab", description="What the toeic and lcp tools share.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    about = "the papers' tables and figures, from any runs below a folder"
    report = commands.add_parser("report", help=about, description=f"Print {about}, as Markdown.")
    report.add_argument("folder", type=Path, metavar="FOLDER", help="the output_dir of the runs")
    report.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="also write Markdown, CSV, LaTeX, PNG and PDF there"
    )
    report.add_argument(
        "--compare",
        nargs=2,
        default=(),
        metavar="RUN",
        help="add a paired test of two runs (folders or names)",
    )
    report.set_defaults(run=_report)

    fetching = commands.add_parser("fetch", help="download data and models, for nodes without a network")
    fetch.add_arguments(fetching)
    fetching.set_defaults(run=fetch.run)

    exporting = commands.add_parser("export", help="write a trained model and its card as a folder to share")
    export.add_arguments(exporting)
    exporting.set_defaults(run=export.run)
    return run_command(parser, argv)


def _report(arguments: argparse.Namespace) -> int:
    from lcp.report import JUST_BLUE
    from toeic.report import BERTOEIC
    from wordlab.report.document import Report
    from wordlab.report.runs import Runs

    if arguments.output:
        check_output(arguments.output / "report.md", [], endings=[".md"])
    runs = Runs.below(arguments.folder)
    report = Report.of(runs, [BERTOEIC, JUST_BLUE], arguments.compare)
    if arguments.output:
        report.save(arguments.output)
    print(report.markdown(), end="")
    if arguments.output:
        tell(f"Wrote {arguments.output / 'report.md'}, with its tables and figures beside it.")
    for _, reason in runs.unreadable:
        tell(f"Left out: {reason}")
    return BAD_ROWS if runs.unreadable else 0
