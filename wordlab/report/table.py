"""A table, as Markdown, LaTeX and CSV."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabulate import tabulate

from wordlab.core.atomic import atomic_path
from wordlab.io.output import printable, write_rows
from wordlab.report.average import LEGEND, Average

Cell = str | int | float | Average | None

SETTINGS = "Settings"  # a column that is left out when it is empty

# Brackets make a link only before a parenthesis, and an underscore between two letters is no markup.
_MARKDOWN = re.compile(r"[\\`*<|$~]|&(?=\S)|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$"}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, these would belong to the \\ before them
)
_WRAPPED = r">{\raggedright\arraybackslash}p{0.28\linewidth}"
_WIDEST = 50  # characters: a wider column is wrapped
_LONGEST_FLOAT = 45  # rows: a longer table must break across pages


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    command: str | None = None  # that makes its runs
    intervals: bool = True  # whether there is room for them; the CSV always has them

    def markdown(self) -> str:
        parts = [f"## {escape_markdown(self.title)}"]
        if self.rows:
            header, *rows = self._texts(escape_markdown)
            parts.append(tabulate(rows, header, tablefmt="github", disable_numparse=True))
            parts.append(escape_markdown(" ".join(self.notes)))
        if self.command:
            missing = "" if self.rows else "Missing: no run here has its settings. "
            parts.append(f"{missing}Its runs come from `{self.command}`.")
        return "\n\n".join(filter(None, parts))

    def latex(self) -> str:
        header, *rows = (" & ".join(row) + r" \\" for row in self._texts(_escape_latex))
        texts = zip(*self._texts(str), strict=True)
        columns = "".join(_WRAPPED if max(map(len, column)) > _WIDEST else "l" for column in texts)
        legend = [LEGEND] * any(isinstance(cell, Average) for row in self.rows for cell in row)
        words = _escape_latex(" ".join([f"{self.title}.", *self.notes, *legend]))
        caption = rf"\caption{{{words}}}\label{{tab:{self.name}}}"
        top, body = [r"\toprule", header, r"\midrule"], [*rows, r"\bottomrule"]
        if len(rows) > _LONGEST_FLOAT:
            lines = [
                r"% Needs \usepackage{array,booktabs,longtable}",
                rf"{{\scriptsize\begin{{longtable}}{{{columns}}}",
                *[rf"{caption} \\", *top, r"\endfirsthead", *top, r"\endhead", *body],
                r"\end{longtable}}",
            ]
        else:
            lines = [
                r"% Needs \usepackage{array,booktabs,graphicx}",
                r"\begin{table*}\centering\small",
                caption,
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                *[rf"\begin{{tabular}}{{{columns}}}", *top, *body, r"\end{tabular}}"],
                r"\end{table*}",
            ]
        return "\n".join(lines) + "\n"

    def records(self) -> list[dict[str, Any]]:
        """The rows by column. An average takes a column for each of its numbers."""
        averaged = {at for row in self.rows for at, cell in enumerate(row) if isinstance(cell, Average)}
        records = []
        for row in self.rows:
            record: dict[str, Any] = {}
            for at in self._columns:
                name, cell = self.header[at], row[at]
                if at in averaged:
                    fields = cell.fields() if isinstance(cell, Average) else dict.fromkeys(Average().fields())
                    record |= {f"{name} {key}": value for key, value in fields.items()}
                else:
                    record[name] = cell
            records.append(record)
        return records

    def save(self, folder: Path) -> None:
        if records := self.records():
            write_rows(folder / f"{self.name}.csv", records, list(records[0]))
            with atomic_path(folder / f"{self.name}.tex") as staged:
                staged.write_text(self.latex(), encoding="utf-8")

    def _repr_markdown_(self) -> str:
        return self.markdown()

    @property
    def _columns(self) -> list[int]:
        return [
            at for at, name in enumerate(self.header) if name != SETTINGS or any(row[at] for row in self.rows)
        ]

    def _texts(self, escape: Callable[[str], str]) -> list[list[str]]:
        def text(cell: Cell) -> str:
            if isinstance(cell, Average):
                return escape(cell.text(self.intervals))
            if isinstance(cell, float):
                return escape(f"{cell:.4f}")
            return "" if cell is None else escape(f"{cell:,}" if isinstance(cell, int) else cell)

        return [[text(row[at]) for at in self._columns] for row in [self.header, *self.rows]]


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _escape_latex(text: str) -> str:
    return printable(text).translate(_LATEX)
