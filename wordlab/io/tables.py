"""Tables in any format as rows of text, with the header found below whatever stands above it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from wordlab.errors import WordLabError
from wordlab.io.cells import Row, as_cell, plain_name
from wordlab.io.grids import DELIMITERS, Line, read_sheets, split_text
from wordlab.io.json_rows import VALUE, json_rows
from wordlab.io.problems import excerpt
from wordlab.io.text import ending, read_text

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
SHEET_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_ENDINGS = (".csv", ".tsv", *JSON_ENDINGS, *SHEET_ENDINGS)
HEADER_WITHIN = 30  # rows that are not empty
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#ERROR!"})
_LABEL = re.compile("[a-h0-9]")
_TEXT_COLUMNS = ("sentence", "sentences", "text", VALUE)


@dataclass(frozen=True)
class ParsedTable:
    rows: Iterator[Row]
    notes: Sequence[str] = ()  # what was passed over: titles, sheets with no header


class NoHeader(WordLabError):
    """No row names a known column. Carries what was read, for callers that take plain text or lists."""

    def __init__(self, path: Path, lines: Iterable[Line], text: str | None = None) -> None:
        self.lines = list(islice(lines, HEADER_WITHIN)) if text is not None else list(lines)
        self.text = text  # None for a workbook
        self.widest = max((line.cells for line in self.lines[:HEADER_WITHIN]), key=_filled, default=[])
        super().__init__(f"{path} has no header that names its columns.")


def read_table(path: Path, names: Collection[str]) -> ParsedTable:
    """Read a table. Its header is the row with most of `names`, which are spelt as `plain_name` does."""
    if ending(path) in SHEET_ENDINGS:
        return _read_workbook(path, names)
    text = read_text(path)
    if not text.strip():
        raise WordLabError(f"{path} is empty.")
    if ending(path) in JSON_ENDINGS or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return ParsedTable(
            json_rows(text, str(path), names, one_per_line=ending(path) in (".jsonl", ".ndjson"))
        )
    tops = {mark: list(islice(split_text(text[:100_000], mark), HEADER_WITHIN)) for mark in DELIMITERS}
    usual = "," if ending(path) == ".csv" else "\t"

    def fit(mark: str) -> tuple[int, int, bool]:
        header = _find_header(tops[mark], names)
        return (_known(header, names), _filled(header.cells), mark == usual) if header else (0, 0, False)

    delimiter = max(DELIMITERS, key=fit)
    if not (header := _find_header(tops[delimiter], names)):
        widest = max(DELIMITERS, key=lambda mark: sum(len(line.cells) for line in tops[mark]))
        raise NoHeader(path, tops[widest], text)
    # Editors strip tabs from the ends of lines, so only with other delimiters is a short row a fault.
    rows = _rows(split_text(text, delimiter), header, names, allow_short=delimiter == "\t")
    return ParsedTable(rows, _titles(tops[delimiter], header, f"{path}, "))


def _read_workbook(path: Path, names: Collection[str]) -> ParsedTable:
    sheets = read_sheets(path)
    if not sheets:
        raise WordLabError(f"{path} is empty.")
    parts, notes = [], []
    for name, lines in sheets.items():
        sheet = f"sheet {name!r}, " if len(sheets) > 1 else ""
        if header := _find_header(lines[:HEADER_WITHIN], names):
            parts.append(_rows(lines, header, names, sheet))
            notes += _titles(lines[:HEADER_WITHIN], header, f"{path}, {sheet}")
        else:
            notes.append(f"{path}: the sheet {name!r} has no header with known columns, and was not read.")
    if not parts:
        raise NoHeader(path, chain.from_iterable(sheets.values()))
    return ParsedTable(chain.from_iterable(parts), notes)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _width(line: Line) -> int:
    return max((number for number, cell in enumerate(line.cells, 1) if cell.strip()), default=0)


def _known(line: Line, names: Collection[str]) -> int:
    """How many known columns a line names. Rows of data hold `1` and `A` too, so those alone are none."""
    known = {name for name in map(plain_name, line.cells) if name and name in names}
    return len(known) if len(names) == 1 or not all(map(_LABEL.fullmatch, known)) else 0


def _find_header(top: Sequence[Line], names: Collection[str]) -> Line | None:
    for line in sorted(top, key=lambda line: (-_known(line, names), -_width(line))):
        # One known name may be data, like "word" in a list of words, unless all above it looks like a title.
        titled = all(
            _width(above) < _width(line) or (_filled(above.cells) == 1 and _is_phrase(above))
            for above in top
            if above.number < line.number
        )
        if _known(line, names) > 1 or (_known(line, names) and titled):
            return line
    return None


def _is_phrase(line: Line) -> bool:
    return len(" ".join(line.cells).split()) > 2


def _titles(top: Sequence[Line], header: Line, where: str) -> list[str]:
    return [
        f"{where}row {line.number}: {excerpt(' '.join(line.cells))} is above the header, and was not read."
        for line in top
        if line.number < header.number
    ]


def _rows(
    lines: Iterable[Line], header: Line, names: Collection[str], sheet: str = "", allow_short: bool = True
) -> Iterator[Row]:
    columns = [cell.strip() for cell in header.cells]
    known = {index: name for index, name in enumerate(map(plain_name, columns)) if name and name in names}
    twice = next((name for name, count in Counter(known.values()).items() if count > 1), None)
    needed = max(known) + 1
    for number, cells, problem in lines:
        # Files joined end to end repeat their header.
        if number <= header.number or (len(known) > 1 and cells == header.cells):
            continue
        if twice:
            problem = f"the header has two columns named {twice!r}; rename one"
        elif _filled(cells[len(columns) :]) or (len(cells) < needed and not allow_short):
            problem = problem or (
                f"it has {len(cells)} cells and the header has {len(columns)}; "
                "look for a missing cell, or a separator in text that is not quoted"
            )
        elif errors := _SPREADSHEET_ERRORS.intersection(
            cells[index] for index in known if index < len(cells)
        ):
            problem = f"a cell holds the spreadsheet error {min(errors)}; format it as text and type it again"
        padded = chain(cells, [""] * len(columns))
        by_column = {column: cell for column, cell in zip(columns, padded, strict=False) if column}
        yield Row(f"{sheet}row {number}", by_column, problem)


def read_column(path: Path, column: str | None = None) -> Iterator[str]:
    """Stream the texts of one column of a corpus: by default `sentence`, `text`, or Parquet's only one."""
    wanted = [plain_name(column)] if column else list(_TEXT_COLUMNS)
    if ending(path) == ".parquet":
        yield from _parquet_column(path, column, wanted)
        return
    try:
        rows = read_table(path, wanted).rows
    except NoHeader as error:
        raise _no_column(str(path), column, error.widest) from None
    for row in rows:
        if row.problem:
            raise WordLabError(f"{path}, {row.place}: {row.problem}.")
        name = _pick(wanted, row.cells)
        if name is None:
            raise _no_column(f"{path}, {row.place},", column, row.cells)
        if row.cells[name].strip():
            yield row.cells[name]


def _parquet_column(path: Path, column: str | None, wanted: Sequence[str]) -> Iterator[str]:
    import pyarrow
    from pyarrow import parquet

    try:
        with path.open("rb") as stream, parquet.ParquetFile(stream) as file:
            columns = file.schema_arrow.names
            name = columns[0] if len(columns) == 1 and not column else _pick(wanted, columns)
            if name is None:
                raise _no_column(str(path), column, columns)
            for batch in file.iter_batches(columns=[name]):
                yield from filter(str.strip, map(as_cell, batch.column(0).to_pylist()))
        # This was read bit by bit. Opening it again lets a run notice that it changed meanwhile.
        path.open("rb").close()
    except (OSError, pyarrow.ArrowException) as error:
        raise WordLabError(f"{path} cannot be read as Parquet: {error}") from error


def _pick(wanted: Sequence[str], columns: Iterable[str]) -> str | None:
    by_plain_name = {plain_name(column): column for column in columns}
    return next((by_plain_name[name] for name in wanted if name in by_plain_name), None)


def _no_column(where: str, column: str | None, columns: Iterable[str]) -> WordLabError:
    sought = repr(column) if column else "'sentence' or 'text'"
    found = ", ".join(map(excerpt, islice(columns, 30)))
    return WordLabError(f"{where} has no column {sought}. Name the one with the text, out of: {found}.")
