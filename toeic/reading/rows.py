"""Rows of a table, or JSON records, as raw questions."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from toeic.reading.blanks import MAX_BLANKS
from toeic.reading.options import (
    LABELS,
    LETTERS,
    from_cell,
    from_columns,
    from_structure,
    marked_key,
    split_lettered,
    structure,
)
from toeic.reading.raw import RawQuestion
from wordlab.errors import WordLabError
from wordlab.io.cells import Row, as_cell, as_cells, plain_name
from wordlab.io.columns import Columns
from wordlab.io.json_rows import VALUE

COLUMNS = {
    "id": ("id", "questionid", "qid", "number", "no", "num", "questionnumber", "questionno", "#"),
    "question": ("question", "questiontext", "stem", "sentence", "questions", "text", "prompt", "q", VALUE),
    "options": ("options", "choices", "candidates", "alternatives", "answers"),
    "answer": (
        *("correctanswer", "answerkey", "correctoption", "rightanswer", "answer", "anwser", "key", "correct"),
        *("answerindex", "answeridx", "correctindex", "label", "gold", "solution", "ans", "answers"),
    ),
    "passage": ("passage", "article", "paragraph", "context"),
    "part": ("part",),
}
# Options in a column each: `A`, `B`, ... or `option1`, `option2`, ... or `choice_0`, `choice_1`, ...
_SERIES = [
    [f"{prefix}{label}" for label in labels]
    for prefix in ("option", "choice", "opt", "op", "answer", "ans", "")
    for labels in LABELS
]


class Layout:
    """Where a file keeps the parts of a question. `chosen["options"]` may list columns: `"w,x,y,z"`."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        chosen = dict(chosen or {})
        self._listed = chosen["options"].split(",") if "," in chosen.get("options", "") else []
        if self._listed:
            del chosen["options"]
        self._series = [list(map(plain_name, self._listed))] if self._listed else _SERIES
        self.roles = Columns(COLUMNS, chosen)
        self._option_columns: dict[tuple[str, ...], list[str]] = {}
        self._saw_options = False

    @property
    def names(self) -> set[str]:
        return self.roles.names.union(*self._series)

    def fits(self, header: Collection[str]) -> bool:
        """Whether `header` is that of a table of questions, and not a line of an exam paper."""
        names = [name for name in map(plain_name, header) if name in self.names]
        is_option = re.fullmatch(r"\(\w\)|\w[.)]", next(iter(header), ""))
        has_text = not self.roles.find(header).keys().isdisjoint(("question", "passage"))
        return len(names) > 1 and has_text and not is_option

    def require(self, file: object) -> None:
        """Refuse a file in which no row had a question, or none had options."""
        self.roles.require(file, *([] if self.roles.has("passage") else ["question"]))
        present = set(map(plain_name, self.roles.seen))
        if absent := [name for name in self._listed if plain_name(name) not in present]:
            raise Columns(COLUMNS, {"options": absent[0]}).missing(file, "options", self.roles.seen)
        if not self._saw_options:
            raise self.roles.missing(file, "options", self.roles.seen)

    def raw_questions(self, row: Row, default_id: str) -> Iterator[RawQuestion]:
        """One raw question, or one for each blank if the row is a whole passage."""
        cells = self.roles.pick(row.cells)
        raw = RawQuestion(
            row.id(cells.get("id", ""), default_id),
            row.place,
            text=cells.get("question", ""),
            key=cells.get("answer", ""),
            passage=cells.get("passage", ""),
            part=cells.get("part", "").strip(),
            problem=row.problem,
        )
        try:
            yield from self._with_options(raw, row.cells, cells)
        except WordLabError as error:
            raw.fail(str(error))
            yield raw

    def _with_options(
        self, raw: RawQuestion, row: Mapping[str, str], cells: Mapping[str, str]
    ) -> list[RawQuestion]:
        columns = self._find_options(tuple(row))
        found = self.roles.find(row)
        # `answers` holds the options only where another column holds the key.
        cell = "" if self._listed or found.get("options") == found.get("answer") else cells.get("options", "")
        self._saw_options |= bool(columns or cell)
        if cell.strip():
            value = structure(cell)
            if isinstance(value, list) and value and all(isinstance(options, list) for options in value):
                return _passage(raw, value)
            raw.options = from_cell(cell) if value is None else from_structure(value)
            raw.key = raw.key or marked_key(value)
        elif columns:
            raw.options = from_columns([row.get(column, "") for column in columns])
            names, key = list(map(plain_name, columns)), plain_name(raw.key)
            if len(key) > 1 and key in names and raw.key not in raw.options:  # `option2`
                raw.key = f"option {LETTERS[names.index(key)]}"
        else:
            lists = {name: structure(cell) for name, cell in row.items() if cell.startswith("[{")}
            rest = self.roles.pick({name: cell for name, cell in row.items() if not lists.get(name)})
            text, options = split_lettered(rest.get("question", ""))
            if not options and (records := [record for held in lists.values() for record in held or []]):
                return self._nested(replace(raw, passage=raw.passage or text), records)
            self._saw_options |= bool(options)
            return [replace(raw, text=text, options=options)]
        return [raw]

    def _find_options(self, header: tuple[str, ...]) -> list[str]:
        if header not in self._option_columns:
            present = {plain_name(column): column for column in header}
            found: list[str] = []
            for names in self._series:
                held = [name for name in names if name in present]
                if len(held) > max(len(found), 1) and held[0] == names[0]:
                    # One that is skipped counts as empty, so that it cannot shift the others' letters.
                    found = [present.get(name, "?") for name in names[: names.index(held[-1]) + 1]]
            self._option_columns[header] = found
        return self._option_columns[header]

    def _nested(self, whole: RawQuestion, records: list) -> list[RawQuestion]:
        """`{"passage": ..., "questions": [{"options": ..., "answer": ...}, ...]}`"""
        raws = []
        for position, record in enumerate(records, 1):
            row = Row(
                f"{whole.place}, question {position}", as_cells(record) if isinstance(record, dict) else {}
            )
            for raw in self.raw_questions(row, f"{whole.id}-{position}"):
                passage, source = raw.passage or whole.passage, raw.source or whole.place
                raws.append(replace(raw, passage=passage, part=raw.part or whole.part, source=source))
        return raws


def _passage(whole: RawQuestion, option_lists: list[list]) -> list[RawQuestion]:
    """CLOTH's form: a passage, a list of options for each blank, and a list of keys."""
    keys = structure(whole.key) if whole.key.strip() else [None] * len(option_lists)
    if not isinstance(keys, list) or len(keys) != len(option_lists):
        raise WordLabError(f"it has options for {len(option_lists)} blanks, but not a list of as many keys")
    if len(option_lists) > MAX_BLANKS:
        raise WordLabError(f"the passage has more than the limit of {MAX_BLANKS} blanks")
    raws = []
    for position, (options, key) in enumerate(zip(option_lists, keys, strict=True), 1):
        raw = RawQuestion(
            f"{whole.id}-{position}",
            f"{whole.place}, blank {position}",
            key=as_cell(key),
            passage=whole.passage or whole.text,
            source=whole.place,
            part=whole.part,
            problem=whole.problem,
        )
        try:
            raw.options = from_structure(options)
        except WordLabError as error:
            raw.fail(str(error))
        raws.append(raw)
    return raws
