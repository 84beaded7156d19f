"""Questions typed as on an exam paper: `101. ...`, `(A) ...`, `ANSWER: B`."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from toeic.reading.blanks import find_blanks, passage_blanks
from toeic.reading.options import split_lettered
from toeic.reading.raw import RawQuestion
from wordlab.errors import WordLabError
from wordlab.io.cells import tidy
from wordlab.io.problems import excerpt

_NUMBER = re.compile(r"(?:(?:question|q|no\.) ?(\d{1,7})\b[.):]?|\(?(\d{1,7})(?:[)）．]|[.:](?!\d)))", re.I)
_OPTION = re.compile(r"[(（\[]?([A-Ha-h])[)）\].．:](?!\w\.)")
_ANSWER = r"(?:the )?(?:correct answer|correct option|correct|answer key|answer|ans|key)(?: is)?\.?"
# With no colon, only a letter on a line of its own is sure to be a key: `Answer - B`, `The answer is B.`
_KEY = re.compile(rf"(?:(?<!\S){_ANSWER} ?[:：=] ?|^{_ANSWER}[-— ]+(?=\(?[a-h]\)?\.?$))(.*)", re.I)
_FIELD = re.compile(r"^(?:question|q|options|choices) ?: ?", re.I)
_LISTED_KEY = re.compile(r"(\d{1,7})[.):-]? ?\(?([A-E])\)?(?:[,;.]? |[,;.]?$)", re.I)
_KEY_HEADING = re.compile(r"(?:answer keys?|answers|keys?)\b:? ?", re.I)
_REMARK = re.compile(r"(?:explanation|feedback|rationale|translation|note|directions?) ?:", re.I)
_PART = re.compile(r"part ?([1-7])(?:$| ?[-—:.(])", re.I)
_INTRODUCTION = re.compile(r"questions? \d+ ?(?:-|to|through|and) ?\d+ refers? to", re.I)


@dataclass
class _Block:
    """A question, or a paragraph of other text."""

    line: int
    number: str = ""
    label: str = ""  # the number as it was typed
    lines: list[str] = field(default_factory=list)
    key: str | None = None  # empty for a line that was left for the pupil to fill in
    starred: str = ""  # the letter of an option typed as `*B. are`
    indent: int = 0  # of the last option
    has_options: bool = False
    is_remark: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def add(self, line: str, indent: int) -> None:
        if not self.is_remark and self._is_option(line):
            self.has_options, self.indent = True, indent
            if (key := _KEY.search(line)) and not find_blanks(key[1]):
                self.key, line = key[1], line[: key.start()]
        self.lines.append(line)

    def _is_option(self, line: str) -> bool:
        if not (self.lines and (mark := _OPTION.match(line))):
            return _has_options(line)
        # `B: Fine.` may be speech and `A. Lee` a signature, which only the lines above can tell.
        return (
            self.has_options or mark[0][-1] not in ".:" or _has_options("\n".join([*self.lines[-20:], line]))
        )


def read_typed(text: str) -> tuple[list[RawQuestion], list[str]]:
    """The questions in `text`, and notes on the lines that are no part of one."""
    raws: list[RawQuestion] = []
    notes: list[str] = []
    prose: list[_Block] = []
    keyless: defaultdict[str, deque[RawQuestion]] = defaultdict(deque)
    part = ""
    blocks = list(_blocks(text))
    numbered = any(block.number and block.has_options for block in blocks)
    for block in blocks:
        if listed := _listed_keys(block.text):
            for number, key in listed:
                if keyless[number]:
                    keyless[number].popleft().key = key
                else:
                    notes.append(
                        f"line {block.line}: the key {key} was not used: no question {number} lacks one."
                    )
        elif heading := _PART.match(block.text):
            part = heading[1]
        elif _KEY_HEADING.fullmatch(block.text):
            continue
        elif block.is_remark:
            notes.append(_unread(block))
        elif not block.has_options:
            prose.append(block)
        else:
            passage = _passage(prose, block)
            if not passage:
                _leave_out(prose, raws, notes, numbered)
            raw = _raw_question(block, len(raws) + 1, passage, part)
            prose = []
            raws.append(raw)
            if not raw.key:
                keyless[raw.id].append(raw)
    _leave_out(prose, raws, notes, numbered)
    return raws, notes


def _blocks(text: str) -> Iterator[_Block]:
    block, after_gap = _Block(1), True
    for position, written in enumerate(text.split("\n"), 1):
        line, indent = _FIELD.sub("", tidy(written)), len(written) - len(written.lstrip())
        if line.startswith("*") and (starred := _OPTION.match(line, 1)):
            block.starred, line = block.starred + starred[1], line[1:]
        if block.has_options and not block.key and (key := _KEY.match(line)) and not _listed_keys(line):
            block.key = key[1] if key[1].strip("_. ") else ""
        elif line:
            if not (block.lines and _continues(block, line, after_gap, indent)):
                if block.lines:
                    yield block
                block = _Block(position, is_remark=_is_aside(line))
                if not block.is_remark and (number := _NUMBER.match(line)):
                    block.number, block.label = number[1] or number[2], number[0]
                    line = line[number.end() :].strip()
            block.add(line, indent)
        after_gap = not written.strip()
    if block.lines:
        yield block


def _is_aside(line: str) -> bool:
    """Whether a line is about the questions: a heading, an explanation, a list of keys."""
    about = _listed_keys(line) or any(kind.match(line) for kind in (_REMARK, _PART, _INTRODUCTION))
    return bool(about) and not find_blanks(line)


def _continues(block: _Block, line: str, after_gap: bool, indent: int) -> bool:
    if block.key is not None or block.is_remark or _NUMBER.match(line) or _is_aside(line):
        return False
    if option := _OPTION.match(line):
        # After a question's options, `A. Smith is ___ today.` starts the next.
        return not (block.has_options and option[1] in "Aa")
    above = block.lines[-1]
    if block.has_options:  # only a long option that was wrapped goes on
        cut_short = (
            len(above.split()) > 5
            and above[-1] not in '.?!"'
            and not any(map(_OPTION.match, above.split()[2:]))
        )
        wrapped = cut_short or indent > block.indent or line[0].islower()
        return wrapped and not after_gap and not find_blanks(line)
    # `Question 1` or `1. Choose a word.` may stand apart from its sentence.
    return not after_gap or bool(block.number and len(block.lines) == 1 and not find_blanks(above))


def _has_options(line: str) -> bool:
    try:
        return bool(split_lettered(line)[1]) or bool(re.match(r"\(?A[).] ", line) and not find_blanks(line))
    except WordLabError:
        return True


def _listed_keys(line: str) -> list[tuple[str, str]]:
    """The keys in a line that holds nothing else: `101. B 102. D`."""
    heading = _KEY_HEADING.match(line)
    rest = line[heading.end() :] if heading else line
    return [] if not rest[:1].isdigit() or _LISTED_KEY.sub("", rest) else _LISTED_KEY.findall(rest)


def _raw_question(block: _Block, position: int, passage: str, part: str) -> RawQuestion:
    id, place = block.number or str(position), f"line {block.line}"
    try:
        text, options = split_lettered(block.text)
    except WordLabError as error:
        return RawQuestion(id, place, block.text, passage=passage, part=part, problem=str(error))
    return RawQuestion(id, place, text, options, block.key or block.starred, passage, part=part)


def _passage(prose: list[_Block], first: _Block) -> str:
    """The text above a question, if the question has no blank and that text has."""
    if find_blanks(first.text):
        return ""
    text = " ".join(f"{block.label} {block.text}" for block in prose)
    blanks = passage_blanks(text, [first.number])
    if all(
        block.number for block in prose
    ):  # these are questions with no options, unless `(1) ___` begins it
        blanks = [blank for blank in blanks if blank.number and blank.number == first.number]
    return text if blanks else ""


def _leave_out(prose: list[_Block], raws: list[RawQuestion], notes: list[str], numbered: bool) -> None:
    """Text with a number, or a blank in a paper with no numbers, lost its options. The rest is headings."""
    for block in prose:
        if block.number or (
            not numbered and find_blanks(block.text) and re.search(r"[a-z] [a-z]", block.text)
        ):
            problem = "it has no options; letter them (A), (B) or A., B."
            raws.append(
                RawQuestion(block.number or str(len(raws) + 1), f"line {block.line}", problem=problem)
            )
        else:
            notes.append(_unread(block))


def _unread(block: _Block) -> str:
    return f"line {block.line}: {excerpt(block.text)} is not a question, and was not read."
