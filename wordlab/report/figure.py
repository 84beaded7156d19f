"""A figure of curves in subplots, sized for a paper's full width."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordlab.core.atomic import atomic_path
from wordlab.report.average import Average
from wordlab.report.table import escape_markdown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do so in grey print.
_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#D55E00", "#0072B2", "#CC79A7")
_MARKERS = "s^DovPX"
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Subplot:
    title: str
    curves: Mapping[str, Mapping[float, Average]]  # by name, then by x
    levels: Mapping[str, float] = field(default_factory=dict)  # horizontal lines


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    caption: str
    x_label: str
    ticks: Mapping[float, str]  # on a logarithmic axis
    rows: Mapping[str, Sequence[Subplot]]  # by y label; the subplots of a column share a scale
    order: Sequence[str] = ()  # of the curves' names, so that each has one colour in all figures

    def markdown(self) -> str:
        return f"![{self.name}]({self.name}.png)\n\n{escape_markdown(self.caption)}"

    def save(self, folder: Path) -> None:
        for ending in ("png", "pdf"):
            with atomic_path(folder / f"{self.name}.{ending}") as staged:
                staged.write_bytes(self.render(ending))

    def render(self, ending: str, dpi: int = 300) -> bytes:
        import matplotlib
        import matplotlib.figure

        columns = max(map(len, self.rows.values()))
        curves = (name for row in self.rows.values() for subplot in row for name in subplot.curves)
        names = list(dict.fromkeys([*self.order, *curves]))
        with matplotlib.rc_context(_STYLE):
            size = (min(7.0, 1.3 + 2.3 * columns), 0.7 + 1.9 * len(self.rows))
            figure = matplotlib.figure.Figure(figsize=size, layout="constrained")
            grid = figure.subplots(len(self.rows), columns, sharex=True, sharey="col", squeeze=False)
            legend: dict[str, Any] = {}
            for row, (label, subplots) in zip(grid, self.rows.items(), strict=True):
                row[0].set_ylabel(label)
                for axes, subplot in zip(row, subplots, strict=True):
                    legend |= self._draw(axes, subplot, names)
            for axes, subplot in zip(grid[0], next(iter(self.rows.values())), strict=True):
                axes.set_title("\n".join(textwrap.fill(line, 34) for line in subplot.title.split("\n")))
            for axes in grid[-1]:
                axes.set_xlabel(self.x_label)
            across = 3 if columns == 1 else 6
            figure.legend(legend.values(), legend, loc="outside lower center", ncols=across, frameon=False)
            image = io.BytesIO()
            figure.savefig(image, format=ending, dpi=dpi, bbox_inches="tight")
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        return self.render("png", dpi=120)

    def _draw(self, axes: Axes, subplot: Subplot, names: Sequence[str]) -> dict[str, Any]:
        drawn: dict[str, Any] = {}
        for name, curve in subplot.curves.items():
            # A point without a result breaks the line, so that the gap shows.
            means = [float("nan") if point.mean is None else point.mean for point in curve.values()]
            spreads = [point.spread or float("nan") for point in curve.values()]
            turn = names.index(name)
            colour, marker = _COLOURS[turn % len(_COLOURS)], _MARKERS[turn % len(_MARKERS)]
            axes.errorbar(list(curve), means, spreads, fmt="none", color=colour, linewidth=0.7, capsize=1.5)
            [drawn[name]] = axes.plot(list(curve), means, color=colour, marker=marker, ms=3.5, linewidth=1.2)
            doubtful = {
                x: mean for (x, point), mean in zip(curve.items(), means, strict=True) if point.troubles
            }
            axes.plot(list(doubtful), list(doubtful.values()), marker, color=colour, mfc="white", ms=4)
        for name, level in subplot.levels.items():
            drawn[name] = axes.axhline(level, color="0.35", linestyle="--", linewidth=0.9, zorder=1)
        axes.set_xscale("log")
        axes.set_xticks(list(self.ticks), list(self.ticks.values()))
        axes.minorticks_off()
        axes.grid(axis="y", color="0.9", linewidth=0.6)
        axes.set_axisbelow(True)
        return drawn
