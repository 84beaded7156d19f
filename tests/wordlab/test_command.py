import argparse
import subprocess
import sys

import pytest

from wordlab.errors import WordLabError
from wordlab.io.command import add_column_option, report_problems, run_command
from wordlab.io.problems import BadRow, Reading


def parser_running(run):
    parser = argparse.ArgumentParser(prog="tool")
    add_column_option(parser)
    parser.set_defaults(run=run)
    return parser


@pytest.mark.parametrize(("returned", "status"), [(None, 0), (0, 0), (1, 1)])
def test_the_status_is_what_the_tool_returns(returned, status):
    assert run_command(parser_running(lambda _: returned), []) == status


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (WordLabError("bad \x1b[2J\nmend it"), 2, "tool: error: bad \\x1b[2J\nmend it\n"),
        (PermissionError(13, "Permission denied", "a.csv"), 2, "tool: error: a.csv: Permission denied\n"),
        (KeyboardInterrupt(), 130, "tool: interrupted\n"),
    ],
)
def test_failures_become_a_safe_message(error, status, message, capsys):
    def run(_):
        raise error

    assert run_command(parser_running(run), []) == status
    assert capsys.readouterr() == ("", message)


def test_a_bug_is_not_hidden():
    with pytest.raises(ZeroDivisionError):
        run_command(parser_running(lambda _: 1 / 0), [])


def test_no_tool_shows_the_help(capsys):
    assert run_command(argparse.ArgumentParser(prog="tool"), []) == 2
    assert "usage: tool" in capsys.readouterr().err


def test_a_closed_pipe_ends_quietly():
    script = (
        "import argparse, sys; from wordlab.io.command import run_command;"
        "parser = argparse.ArgumentParser();"
        "parser.set_defaults(run=lambda _: print(*range(10**6), sep='\\n')); sys.exit(run_command(parser))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_columns_are_collected_afresh_each_time():
    parser = parser_running(None)
    chosen = parser.parse_args(["--column", "token=My word", "--column", "id=a=b"])
    assert chosen.columns == {"token": "My word", "id": "a=b"}
    assert parser.parse_args([]).columns == {}


@pytest.mark.parametrize("values", [["token"], ["=word"], ["token="], ["id=a", "id=b"]])
def test_a_malformed_column_option_is_refused(values, capsys):
    with pytest.raises(SystemExit, match="2"):
        parser_running(None).parse_args([f"--column={value}" for value in values])
    assert "argument --column" in capsys.readouterr().err


def test_only_bad_rows_change_the_status(capsys):
    assert report_problems(Reading(["good"], ["a note"])) == 0
    assert capsys.readouterr().err == "a note\n"
    assert report_problems(Reading(["good", BadRow("2", "a.csv", "row 3", "no\a word")])) == 1
    assert capsys.readouterr().err == "a.csv, row 3: no\\x07 word\n1 of 2 rows could not be used.\n"
