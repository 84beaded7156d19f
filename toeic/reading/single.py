"""Questions from the command line or from Python."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from toeic.question import Question
from toeic.reading.files import finish, key_style
from toeic.reading.raw import RawQuestion, place_blanks
from toeic.reading.rows import Layout
from wordlab.errors import WordLabError
from wordlab.io.cells import Row, as_cells


def parse_question(
    text: str,
    options: Sequence[str],
    answer: str | int | None = None,
    id: str = "1",
    *,
    key_base: int | None = None,
) -> Question:
    """The question with one blank in `text`. `answer` is an option's text, letter or number."""
    return question_from_row({"question": text, "options": options, "answer": answer}, id, key_base=key_base)


def question_from_row(mapping: Mapping[str, Any], id: str, *, key_base: int | None = None) -> Question:
    """The question in a dict with a table's columns. `id` is used if it has none of its own."""
    raws = list(Layout().raw_questions(Row("", as_cells(mapping)), str(id)))
    if len(raws) != 1:
        raise WordLabError("this is a passage with several questions; read it from a file")
    place_blanks(raws)
    return finish(raws[0], key_style(raws, key_base))


def as_questions(rows: Iterable[Question | Mapping[str, Any]], key_base: int | None = None) -> list[Question]:
    """Dicts are read together, like the rows of a file: they share passages and a style of keys."""
    layout = Layout()
    entries: list[Question | RawQuestion] = []
    for number, row in enumerate(rows, 1):
        if isinstance(row, Question):
            entries.append(row)
        elif isinstance(row, Mapping):
            entries += layout.raw_questions(Row(f"Question {number}", as_cells(row)), str(number))
        else:
            raise WordLabError(f"Question {number} is not a dict with a question and options: {row!r:.80}")
    raws = [entry for entry in entries if isinstance(entry, RawQuestion)]
    place_blanks(raws)
    style = key_style(raws, key_base)
    for raw in raws:
        try:
            raw.question = finish(raw, style)
        except WordLabError as error:
            raise WordLabError(f"{raw.place}: {error}") from None
    return [entry if isinstance(entry, Question) else cast(Question, entry.question) for entry in entries]
