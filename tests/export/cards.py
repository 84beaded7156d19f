"""Exporting with the command, and reading a card as its reader would."""

import contextlib
import io
import re

from wordlab.cli import main


def exported(model, folder):
    assert main(["export", str(model), "-o", str(folder)]) == 0
    return folder


def card_of(folder):
    return (folder / "README.md").read_text(encoding="utf-8")


def examples(folder):
    return re.findall(r"^```python\n(.*?)^```", card_of(folder), re.DOTALL | re.MULTILINE)


def run_example(folder, number=0):
    """What it defines."""
    names = {}
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        exec(examples(folder)[number], names)
    return names
