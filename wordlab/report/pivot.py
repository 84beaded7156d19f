"""Any sweep as a table, by the user's own axes and measure."""

from collections.abc import Sequence

from wordlab.errors import WordLabError
from wordlab.report.average import Average, Measure, figures
from wordlab.report.axes import ABSENT, Trial, differing, in_order, require_known, separating, variants_of
from wordlab.report.table import Cell, Table
from wordlab.report.task import TaskReport
from wordlab.report.variants import grouped

Texts = tuple[str, ...]

_KEYS_NAMED = 8


def pivot(
    found: Sequence[Trial],
    tasks: Sequence[TaskReport],
    rows: Sequence[str],
    columns: Sequence[str] = (),
    measure: str | None = None,
) -> list[Table]:
    """A table for each task that has all the keys and the measure, which is SPLIT/NAME."""
    axes = [*rows, *columns]
    if len(set(axes)) < len(axes):
        raise WordLabError("Give each key once, for either the rows or the columns.")
    for key in axes:
        require_known(key, _keys(found), "setting")
    if measure:
        require_known(measure, _measures(found), "measure")
    tables = []
    for task in tasks:
        own = [one for one in found if one.run.task == task.task]
        if own and _keys(own) >= set(axes) and (not measure or measure in _measures(own)):
            split, _, name = (measure or f"validation/{task.measure.key}").partition("/")
            chosen = task.measure if name == task.measure.key else Measure(name)
            tables.append(_table(own, rows, columns, split, chosen))
    if not tables:
        raise WordLabError(f"No one task has runs with all of {', '.join(filter(None, [*axes, measure]))}.")
    return tables


def _table(
    found: Sequence[Trial], rows: Sequence[str], columns: Sequence[str], split: str, measure: Measure
) -> Table:
    cells = [variants_of(cell) for cell in grouped(found, lambda one: _texts(one, [*rows, *columns]))]
    added = separating(list(cell.values()) for cell in cells)
    averages: dict[tuple[Texts, Texts], Average] = {}
    for cell in cells:
        for alike in grouped(cell.items(), lambda pair: _texts(pair[1], added)):
            for variant, one in alike:
                row = *_texts(one, [*rows, *added]), one.run.name if len(alike) > 1 else ""
                averages[row, _texts(one, columns)] = variant.average(split, measure)

    down, across = (
        sorted(set(side), key=lambda texts: list(map(in_order, texts)))
        for side in zip(*averages, strict=True)
    )
    has_twins = any(row[-1] for row in down)
    name, task = f"{split}/{measure.key}", found[0].run.task
    titles = [", ".join(map("=".join, zip(columns, texts, strict=True))) or name for texts in across]
    body: list[list[Cell]] = [
        [*(row if has_twins else row[:-1]), *(averages.get((row, column)) for column in across)]
        for row in down
    ]
    others = differing([one for cell in cells for one in cell.values()], beside=[*rows, *columns, *added])
    more = f" and {len(others) - _KEYS_NAMED} more" if len(others) > _KEYS_NAMED else ""
    notes = {
        f"The rows are also split by {', '.join(added)}, as only seeds are averaged.": added,
        "Runs that are named have the same settings, but other code or other contents in a file.": has_twins,
        f"The cells also differ in {', '.join(others[:_KEYS_NAMED])}{more}.": others,
        f'"{ABSENT}" means that the runs have no such setting, or no one value for it.': any(
            ABSENT in texts for texts in [*down, *across]
        ),
    }
    return Table(
        f"{task}-pivot",
        f"{task}: {name}{' (%)' * (measure.scale == 100)}",
        [*rows, *added, *["Run"] * has_twins, *titles],
        body,
        [note for note, applies in notes.items() if applies],
        intervals=len(across) == 1,
    )


def _texts(trial: Trial, keys: Sequence[str]) -> Texts:
    return tuple(map(trial.text, keys))


def _keys(found: Sequence[Trial]) -> set[str]:
    return set().union(*(one.settings for one in found))


def _measures(found: Sequence[Trial]) -> set[str]:
    finals = (one.run.stages[one.run.last_stage] for one in found if one.run.stages)
    return {
        f"{split}/{name}" for own in finals for split, metrics in own.items() for name in figures(metrics)
    }
