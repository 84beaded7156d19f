"""What the command-line tools share: options, error messages and exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from wordlab.errors import WordLabError
from wordlab.io.cells import shield
from wordlab.io.output import printable, write_rows
from wordlab.io.problems import Reading

BAD_ROWS = 1
FAILED = 2  # also argparse's status for a wrong option
# A shell reports 128 plus the signal's number for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def run_command(parser: argparse.ArgumentParser, argv: Sequence[str] | None = None) -> int:
    """Parse `argv`, call the `run` that the parser set as a default, and return the exit status."""
    arguments = parser.parse_args(argv)
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return FAILED
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()  # so that a closed pipe or a full disk shows up here and not at exit
    except BrokenPipeError:
        # Python flushes stdout again at exit, and would complain about the pipe then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (WordLabError, OSError) as error:
        tell(f"{parser.prog}: error: {_explain(error)}")
        return FAILED
    except KeyboardInterrupt:
        tell(f"{parser.prog}: interrupted")
        return INTERRUPTED
    return status or 0


def tell(message: str) -> None:
    """Print to stderr a message that may quote the user's text."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def deliver(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], output: Path | None) -> None:
    """Write a tool's rows to `output`, or print them with tabs between the columns."""
    if output:
        write_rows(output, rows, columns)
        tell(f"Wrote {output}")
        return
    print(*columns, sep="\t")
    for row in rows:
        print(*(_show(row.get(column)) for column in columns), sep="\t")
    sys.stdout.flush()  # ahead of the summary on stderr


def report_problems(reading: Reading[Any]) -> int:
    """Print a reading's notes and bad rows, and return the exit status that they call for."""
    bad_rows = reading.bad_rows
    for line in [*reading.notes, *bad_rows]:
        print(printable(str(line)), file=sys.stderr)
    if not bad_rows:
        return 0
    tell(f"{len(bad_rows):,} of {len(reading.rows):,} rows could not be used.")
    return BAD_ROWS


def add_column_option(parser: argparse.ArgumentParser) -> None:
    """Add `--column ROLE=NAME`, which fills `arguments.columns` with a dict from roles to names."""
    parser.add_argument(
        "--column",
        dest="columns",
        action=_CollectColumns,
        default={},
        metavar="ROLE=NAME",
        help="read ROLE from the column called NAME, in place of the usual names (repeatable)",
    )


class _CollectColumns(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        role, _, name = (part.strip() for part in values.partition("="))
        if not role or not name:
            raise argparse.ArgumentError(self, f"expected ROLE=NAME, not {values!r}")
        if role in namespace.columns:
            raise argparse.ArgumentError(self, f"the role {role!r} is given twice")
        namespace.columns = {**namespace.columns, role: name}


def _show(cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(_show, cell))
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "" if cell is None else shield(printable(str(cell)))


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename  # of a failed rename, the user knows the target
        return f"{path}: {error.strerror}" if path else error.strerror
    return str(error)
