"""Questions as a file gives them, and how each is matched with its blank."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from toeic.question import Question
from toeic.reading.blanks import MAX_TEXT, Blank, around, find_blanks, passage_blanks
from toeic.reading.options import clean_options
from wordlab.errors import WordLabError
from wordlab.io.cells import tidy

_NUMBER = re.compile(r"(?:question|blank|q)?[\W_]{0,9}0*(\d{1,3})[\W_]{0,30}", re.IGNORECASE)


@dataclass(slots=True)
class RawQuestion:
    """A question before its key is understood, which takes the whole file."""

    id: str
    place: str
    text: str = ""
    options: Sequence[str] = ()
    key: str = ""
    passage: str = ""  # given with the first of its questions, or with each
    source: str = ""  # the record that holds the passage with all its questions, if there is one
    part: str = ""  # of a whole test
    problem: str = ""
    has_blank: bool = field(default=False, init=False)
    question: Question | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if max(len(self.text), len(self.passage)) > MAX_TEXT:
            self.problem = f"its text is longer than the limit of {MAX_TEXT:,} characters"
            self.text = self.passage = ""
        self.text = tidy(self.text)
        for label in (f"{self.id}. ", f"{self.id}) "):
            self.text = self.text.removeprefix(label)

    @property
    def number(self) -> str:
        """Of its blank in a passage: from a text or an id such as `131`, `(131)` or `Q131`."""
        found = _NUMBER.fullmatch(self.text) or _NUMBER.fullmatch(self.id)
        return found[1] if found else self.id

    def fill(self, text: str, blanks: Sequence[Blank], index: int) -> None:
        self.has_blank = True
        if not self.problem:
            try:
                before, after = around(text, blanks, index)
                if not any(map(str.isalnum, before + after)):
                    raise WordLabError("the question has no text around its blank")
                self.question = Question(self.id, before, after, clean_options(self.options))
            except WordLabError as error:
                self.problem = str(error)

    def fail(self, cause: str) -> None:
        self.problem = self.problem or cause


def place_blanks(raws: Iterable[RawQuestion]) -> list[str]:
    """Give each its `question` or its `problem`, and return notes on blanks that none asks about."""
    return [note for passage, group in _groups(raws) if group for note in _share_out(passage, group)]


def _groups(raws: Iterable[RawQuestion]) -> Iterator[tuple[str, list[RawQuestion]]]:
    """Settle the questions that have blanks of their own, and group the others by their passage."""
    passage, section = "", ("", "")
    group: list[RawQuestion] = []
    for raw in raws:
        has_words = any(map(str.isalpha, raw.text)) and not _NUMBER.fullmatch(raw.text)
        blanks = find_blanks(raw.text) if has_words else []
        is_passage = len(blanks) > 1 and bool(blanks[0].number)
        given = raw.text if is_passage else raw.passage
        if (raw.part, raw.source) != section or ((given or blanks) and given != passage):
            yield tidy(passage), group
            passage, section, group = given, (raw.part, raw.source), []
        if is_passage or not blanks:
            group.append(raw)
        else:
            if len(blanks) > 1:
                raw.fail(f"the question has {len(blanks)} blanks, and options for only one")
            raw.fill(raw.text, blanks, 0)
    yield tidy(passage), group


def _keep_step(labels: Sequence[str], numbers: Sequence[str]) -> bool:
    """Whether two numberings differ only in where they start, as do those of blanks and of rows."""
    if not all(len(number) < 9 and number.isdecimal() for number in (*labels, *numbers)):
        return False
    return len({int(label) - int(number) for label, number in zip(labels, numbers, strict=False)}) == 1


def _share_out(passage: str, group: Sequence[RawQuestion]) -> list[str]:
    """Match a passage's blanks with its questions: by number where that fits, or else in order."""
    numbers = [raw.number for raw in group]
    blanks = passage_blanks(passage, numbers)
    labels = [blank.number for blank in blanks]
    unrelated = set(labels).isdisjoint(numbers)
    numbered_anew = (labels[:1] == ["1"] and "1" not in numbers) or _keep_step(labels, numbers)
    if not blanks:
        for raw in group:
            raw.fail(
                "the question has no blank; mark it with ___" if raw.text or passage else "it has no text"
            )
    elif len(blanks) == len(group) and (unrelated or numbered_anew):
        for position, raw in enumerate(group):
            raw.fill(passage, blanks, position)
    elif unrelated:
        for raw in group:
            raw.has_blank = True
            raw.fail(
                f"the passage's blanks ({len(blanks)}) and sets of options ({len(group)}) differ in number"
            )
    else:
        for raw, number in zip(group, numbers, strict=True):
            if labels.count(number) == 1:
                raw.fill(passage, blanks, labels.index(number))
            else:
                raw.fail(
                    f"the passage has {'more than one' if number in labels else 'no'} blank numbered {number}"
                )
        if unasked := [label for label in labels if label not in numbers]:
            return [f"{group[0].place}: the passage has no options for blank {', '.join(unasked)}."]
    return []
