"""The `wordlab` command: what the two tasks' tools share."""

import argparse
from collections.abc import Sequence

from wordlab.cli import export, fetch, report, runs
from wordlab.io.command import run_command

_COMMANDS = {
    "report": (report, "tables, figures and comparisons, from any runs below a folder"),
    "runs": (runs, "list the runs below a folder, and remove what is no longer needed"),
    "export": (export, "write a trained model and its card as a folder to share"),
    "fetch": (fetch, "download data and models, for nodes without a network"),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="wordlab", description="What the toeic and lcp tools share.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, about) in _COMMANDS.items():
        command = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return run_command(parser, argv)
