"""A file of questions, in any format, as questions and bad rows."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from toeic.question import Question
from toeic.reading.keys import KeyStyle, UnknownBase
from toeic.reading.raw import RawQuestion, place_blanks
from toeic.reading.rows import Layout
from toeic.reading.typed import read_typed
from wordlab.errors import WordLabError
from wordlab.io.cells import Row
from wordlab.io.json_rows import json_rows
from wordlab.io.problems import BadRow, Reading, excerpt, repeated_ids
from wordlab.io.tables import TABLE_ENDINGS, NoHeader, ParsedTable, read_table
from wordlab.io.text import check_size, decode, ending, read_bytes, read_text


def read_questions(
    path: Path,
    columns: Mapping[str, str] | None = None,
    key_base: int | None = None,
    *,
    require_key: bool = False,
) -> Reading[Question]:
    """Read every question of a file, in its order.

    `columns` names the column of a role (id, question, options, answer, passage, part), and `key_base` is
    the first option's number, for numbered keys that do not show it.
    """
    raws, notes = _read_raw(path, Layout(columns))
    notes += [f"{path}, {note}" for note in place_blanks(raws)]
    raws = _cloze_parts(path, raws, notes)
    if not raws:
        raise WordLabError(" ".join([f"{path} holds no questions with a blank.", *notes[:5]]))
    style = key_style(raws, key_base)
    rows: list[Question | BadRow] = []
    for raw in raws:
        try:
            question = finish(raw, style)
            if require_key and question.answer is None:
                raise WordLabError("it has no key")
            rows.append(question)
        except WordLabError as error:
            if isinstance(error, UnknownBase) and style.form == "number":
                raise WordLabError(f"{path}, {raw.place}: {error}.") from None
            rows.append(BadRow(raw.id, str(path), raw.place, str(error)))
    return Reading(rows, notes + repeated_ids(path, (row.id for row in rows)))


def key_style(raws: Iterable[RawQuestion], key_base: int | None) -> KeyStyle:
    return KeyStyle.of(((raw.key, raw.question.options) for raw in raws if raw.question), key_base)


def finish(raw: RawQuestion, style: KeyStyle) -> Question:
    question = raw.question
    if question is None:
        raise WordLabError(raw.problem)
    answer = style.index(raw.key, question.options)
    return Question(question.id, question.before, question.after, question.options, answer)


def _read_raw(path: Path, layout: Layout) -> tuple[list[RawQuestion], list[str]]:
    try:
        table = _read_zip(path, layout.names) if ending(path) == ".zip" else read_table(path, layout.names)
    except NoHeader as error:
        if ending(path) in TABLE_ENDINGS or layout.roles.chosen:
            raise layout.roles.missing(path, "question", error.widest) from None
        return _read_typed(path)
    first = list(islice(table.rows, 1))
    # A heading such as "Questions" passes for the header of a table.
    if ending(path) not in (*TABLE_ENDINGS, ".zip") and not any(layout.fits(row.cells) for row in first):
        return _read_typed(path)
    rows = enumerate(chain(first, table.rows), 1)
    raws = [raw for number, row in rows for raw in layout.raw_questions(row, str(number))]
    if layout.roles.seen:
        layout.require(path)
    return raws, list(table.notes)


def _read_typed(path: Path) -> tuple[list[RawQuestion], list[str]]:
    raws, notes = read_typed(read_text(path))
    if not raws:
        raise WordLabError(
            f"{path} holds no questions. Give a table with a header, or type each question "
            "with its options lettered (A), (B) or A., B."
        )
    return raws, [f"{path}, {note}" for note in notes]


def _read_zip(path: Path, names: Collection[str]) -> ParsedTable:
    """An archive of JSON files, as CLOTH is shipped. A file's name is the id of its passage."""
    rows: list[Row] = []
    notes = []
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
            check_size(sum(member.file_size for member in members), path)
            for member in members:
                if member.filename.lower().endswith(".json"):
                    rows += _member_rows(member.filename, archive.read(member), names)
                else:
                    notes.append(f"{path}: {excerpt(member.filename)} is not a .json file, and was not read.")
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise WordLabError(f"{path} cannot be unpacked ({error}). Download or pack it again.") from error
    return ParsedTable(iter(rows), notes)


def _member_rows(name: str, content: bytes, names: Collection[str]) -> Iterator[Row]:
    stem = PurePosixPath(name).stem
    try:
        rows = list(json_rows(decode(content, "it"), "its text", names))
    except WordLabError as error:
        rows = [Row("", {}, str(error))]
    if len(rows) == 1:
        yield replace(rows[0], place=name, name=stem)
    else:
        for number, row in enumerate(rows, 1):
            yield replace(row, place=f"{name}, {row.place}", name=f"{stem}-{row.name or number}")


def _cloze_parts(path: Path, raws: list[RawQuestion], notes: list[str]) -> list[RawQuestion]:
    """Leave out, with a note, the parts of a whole test that are mostly listening or comprehension."""
    parts = defaultdict(list)
    for raw in raws:
        parts[raw.part].append(raw)
    others = set()
    for part, members in parts.items():
        if part and not re.search(r"\b[56]\b", part) and 2 * sum(d.has_blank for d in members) < len(members):
            others.add(part)
            notes.append(
                f"{path}: part {excerpt(part)} is not made of cloze questions, and was left out "
                f"({len(members)} in all, {members[0].place} to {members[-1].place})."
            )
    return [raw for raw in raws if raw.part not in others or raw.question]
