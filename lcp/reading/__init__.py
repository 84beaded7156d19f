"""Words to rate, from users' files."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lcp.item import Item
from wordlab.errors import WordLabError
from wordlab.io.cells import Row, as_cells, plain_name, tidy
from wordlab.io.columns import Columns
from wordlab.io.grids import split_text
from wordlab.io.json_rows import VALUE
from wordlab.io.problems import BadRow, Reading, excerpt, repeated_ids
from wordlab.io.tables import JSON_ENDINGS, NoHeader, read_table
from wordlab.io.text import ending

MAX_SENTENCE = 20_000  # characters
MAX_TOKEN = 200
COLUMNS = {
    "id": ("id", "itemid", "#"),
    "token": (
        "token",
        "target",
        "targetword",
        "word",
        "phrase",
        "term",
        "tokens",
        "words",
        "vocabulary",
        VALUE,
    ),
    "sentence": ("sentence", "context", "text", "example", "examplesentence", "sentences"),
    "start": ("start", "offset", "startoffset", "charoffset", "charstart", "startchar", "begin"),
    "corpus": ("corpus", "subcorpus", "genre", "domain"),
    "complexity": ("complexity", "label", "score", "gold", "complexityscore", "difficulty", "rating"),
}
_BULLET = re.compile(r"^[ \t]*(?:\d{1,6}[.)]|[-*•])[ \t]+", re.MULTILINE)


def read_items(
    path: Path,
    columns: Mapping[str, str] | None = None,
    label_range: tuple[float, float] = (0, 1),
    *,
    require_label: bool = False,
    ignore_other_labels: bool = False,
) -> Reading[Item]:
    """Read a table of words, or a bare list. `columns` names the column of a role in `COLUMNS`.

    `ignore_other_labels` passes over, with a note, a column of labels on another scale, like `B2`.
    """
    if len(label_range) != 2 or not -math.inf < label_range[0] < label_range[1] < math.inf:
        raise WordLabError(f"The label range must be the lowest label, then the highest: not {label_range}.")
    roles = Columns(COLUMNS, columns)
    table, notes = _read_rows(path, roles)
    picked = [roles.pick(row.cells) for row in table]
    if ignore_other_labels and (cause := _other_scale(picked, label_range)):
        notes.append(f"{path}: its labels were not read, since most are like the first: {cause}.")
        picked = [cells | {"complexity": ""} for cells in picked]
    rows: list[Item | BadRow] = []
    for number, (row, cells) in enumerate(zip(table, picked, strict=True), 1):
        id = row.id(cells.get("id", ""), str(number))
        try:
            if row.problem:
                raise WordLabError(row.problem)
            item = _item(cells, id, label_range)
            if require_label and item.complexity is None:
                raise WordLabError("it has no complexity label")
            rows.append(item)
        except WordLabError as error:
            rows.append(BadRow(id, str(path), row.place, str(error)))
    if not rows:
        raise WordLabError(f"{path} holds no words.")
    if roles.seen:
        roles.require(path, "token", *(["complexity"] if require_label else []))
    notes += repeated_ids(path, (row.id for row in rows))
    if not roles.has("sentence") and len(roles.seen) > 1:
        notes.append(f"{path} has no column 'sentence', so each word is taken without context.")
    return Reading(rows, notes)


def _read_rows(path: Path, roles: Columns) -> tuple[list[Row], list[str]]:
    """The rows and notes of a table, or of a list, whose first word (`context`) may look like a header."""
    try:
        table = read_table(path, roles.names)
        rows, notes = list(table.rows), list(table.notes)
        if rows and len(rows[0].cells) == 1 and not roles.chosen and ending(path) not in JSON_ENDINGS:
            ((name, first),) = rows[0].cells.items()
            if plain_name(name) not in COLUMNS["token"] and len(first.split()) <= 3:
                read_table(path, ())  # raises NoHeader, with all the lines
            if plain_name(name).removesuffix("s") not in ("word", "token"):
                notes.append(f"{path}: {excerpt(name)} was read as the header, and not as a word.")
        return rows, notes
    except NoHeader as error:
        return list(_word_list(path, error, roles)), []


def item_from_row(mapping: Mapping[str, Any], id: str) -> Item:
    """The item in a dict with a table's columns. `id` is used if it has none of its own."""
    row = Row("", as_cells(mapping))
    cells = Columns(COLUMNS).pick(row.cells)
    return _item(cells, row.id(cells.get("id", ""), str(id)), (0, 1))


def make_item(sentence: str, token: str, start: int | None = None, id: str = "1") -> Item:
    """Find `token` in `sentence` as a whole word: at the offset `start`, or else where it first stands."""
    if len(sentence) > MAX_SENTENCE:
        raise WordLabError(f"the sentence is longer than the limit of {MAX_SENTENCE:,} characters")
    if len(token) > MAX_TOKEN:
        raise WordLabError(f"the target is longer than the limit of {MAX_TOKEN} characters")
    token = tidy(token)
    if not token:
        raise WordLabError("the target word is missing")
    text = tidy(sentence) or token
    places = sorted(_occurrences(text, token))
    if not places:
        raise WordLabError(f"{excerpt(token)} is not a whole word of the sentence {excerpt(text)}")
    if start is None:
        return Item(str(id), text, token, places[0][-1])
    starts = sorted(place[-1] for place in places)
    # An offset counts in the sentence as given, whose length `tidy` may change, or else in the tidy one.
    for offset in (len(tidy(sentence[:start] + "x")) - 1, start):
        if 0 <= start <= len(sentence) and offset in starts:
            return Item(str(id), text, token, offset)
    raise WordLabError(
        f"{excerpt(token)} does not start at offset {start} of {excerpt(text)}, "
        f"but at {', '.join(map(str, starts[:5]))}; an offset counts characters from 0"
    )


def _occurrences(text: str, token: str) -> Iterator[tuple[bool, bool, int]]:
    """Where `token` is a whole word, as (attached to something, in another case, offset): least is best.

    A word ends where its letters do, so `P` is in `Figure 3P`, and a number ends where its digits do.
    """
    # Folded one character at a time, so that offsets hold even for those that grow, like `İ`.
    folded, sought = (s.lower() if s.isascii() else "".join(c.lower()[0] for c in s) for s in (text, token))
    start = folded.find(sought)
    while start >= 0:
        end = start + len(token)
        left, right = text[max(start - 1, 0) : start], text[end : end + 1]
        if not (_same_kind(left, token[0]) or _same_kind(right, token[-1])):
            attached = re.search(r"\w$|\w['-]$", text[max(start - 2, 0) : start]) or re.match(
                r"\w|-\w|'(?!s\b)\w", text[end : end + 3]
            )
            yield bool(attached), text[start:end] != token, start
        start = folded.find(sought, start + 1)


def _same_kind(one: str, other: str) -> bool:
    return (one.isalpha() and other.isalpha()) or (one.isdigit() and other.isdigit())


def _item(cells: Mapping[str, str], id: str, label_range: tuple[float, float]) -> Item:
    if cells.get("token", "").startswith(('["', '{"')):
        raise WordLabError("the target is a list; give each word a row of its own")
    start = cells.get("start", "").strip()
    if start and not re.fullmatch(r"[0-9]{1,9}([.,]0*)?", start):
        raise WordLabError(f"the offset {excerpt(start)} is not a whole number of characters")
    offset = int(re.split("[.,]", start)[0]) if start else None
    item = make_item(cells.get("sentence", ""), cells.get("token", ""), offset, id)
    label = _label(cells.get("complexity", "").strip(), *label_range)
    return replace(item, corpus=tidy(cells.get("corpus", "")), complexity=label)


def _label(cell: str, lowest: float, highest: float) -> float | None:
    if cell.casefold() in ("", "na", "n/a", "#n/a", "nan", "null", "none"):
        return None
    try:
        label = float(cell.replace(",", "."))  # the decimal comma that goes with Excel's semicolons
    except ValueError:
        raise WordLabError(f"the label {excerpt(cell)} is not a number") from None
    if not lowest <= label <= highest:
        raise WordLabError(
            f"the label {cell} is outside {lowest:g} to {highest:g}; "
            "if the file has another scale, give it, as in --label-range 1 5 or data.label_range=[1,5]"
        )
    return (label - lowest) / (highest - lowest)


def _other_scale(rows: Sequence[Mapping[str, str]], label_range: tuple[float, float]) -> str:
    """Why the first unusable label is so, if most are."""
    labels = [label for cells in rows if (label := cells.get("complexity", "").strip())]
    causes = []
    for label in labels:
        try:
            _label(label, *label_range)
        except WordLabError as error:
            causes.append(str(error))
    return causes[0] if len(causes) > max(1, len(labels) / 2) else ""


def _word_list(path: Path, found: NoHeader, roles: Columns) -> Iterator[Row]:
    """A file with no header has one word or phrase on each line."""
    delimiter = "," if ending(path) == ".csv" else "\t"
    lines = found.lines if found.text is None else list(split_text(_BULLET.sub("", found.text), delimiter))
    words = [[cell for cell in line.cells if cell.strip()] for line in lines]
    if roles.chosen or 2 * sum(map(_is_list, words)) > len(words):
        raise roles.missing(path, next(iter(roles.chosen), "token"), found.widest)
    for line, cells in zip(lines, words, strict=True):
        problem = "it holds several entries; put each word on a line of its own" if _is_list(cells) else ""
        yield Row(f"row {line.number}", {VALUE: "".join(cells[:1])}, line.problem or problem)


def _is_list(cells: list[str]) -> bool:
    return len(cells) != 1 or bool(re.search(r"[;|\t]|,(?!\d{3})", cells[0].strip(",; ")))
