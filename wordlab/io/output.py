"""Results as files, and users' text in a terminal."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from wordlab.core.atomic import atomic_path
from wordlab.errors import WordLabError
from wordlab.io.cells import shield

ENDINGS = (".jsonl", ".csv", ".tsv")
# Control characters, the marks that reorder text, and halves of characters that cannot be encoded.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")


def check_output(output: Path, inputs: Iterable[Path], endings: Sequence[str] = ENDINGS) -> None:
    """Refuse, before any slow work, an output that cannot or must not be written."""
    output = Path(output)
    if output.suffix.lower() not in endings:
        raise WordLabError(f"The name {output} must end in {' or '.join(endings)}, which sets its format.")
    try:
        target = output.resolve()
        if target.exists():
            if any(Path(source).exists() and target.samefile(source) for source in inputs):
                raise WordLabError(
                    f"{output} is also the input, which it would replace. Choose another name."
                )
            if not target.is_file() or not os.access(target, os.W_OK):
                raise WordLabError(f"{output} is not a file that may be replaced. Choose another name.")
        folder = next(parent for parent in target.parents if parent.exists())
    except (OSError, RuntimeError) as error:
        raise WordLabError(f"{output} cannot be written: {error}. Choose another place.") from error
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise WordLabError(f"{output} cannot be written: {folder} is not a writable folder. Choose another.")


def write_rows(output: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Write `columns` of each row in the format of the output's ending, whole or not at all.

    A column that a row lacks is left out in JSON Lines, and empty in a table.
    """
    check_output(output, [])
    kind = Path(output).suffix.lower()
    with (
        atomic_path(Path(output).resolve()) as staged,
        staged.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        if kind == ".jsonl":
            for row in rows:
                stream.write(_json({column: row[column] for column in columns if column in row}) + "\n")
        else:
            _write_table(stream, rows, columns, "," if kind == ".csv" else "\t")


def _write_table(stream: TextIO, rows: Iterable[Mapping], columns: Sequence[str], delimiter: str) -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return shield(value.replace("\r\n", "\n").replace("\r", "\n"))
    return _json(value) if isinstance(value, bool | list | tuple | dict) else value


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    # JSON allows these unescaped, but many programs end a line at them.
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def printable(text: str) -> str:
    """`text` on one line, with what a terminal would obey spelt out, like `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], _BREAKS.sub(" ", text))
