"""What a command would run, what that costs and what cannot work. No model is loaded and no run written."""

import functools
from collections.abc import Collection, Sequence

from tqdm import tqdm

from wordlab.io.output import printable
from wordlab.launch.point import Point, Work, explain, old_code_notice, table
from wordlab.runs.folder import RunFolder, State
from wordlab.runs.job import Cost

_size = functools.partial(tqdm.format_sizeof, suffix="B")


def dry_run(points: Sequence[Point]) -> int:
    """Print the plan, and return the exit status."""
    checked: dict[RunFolder, Cost] = {}
    total: dict[RunFolder, Cost] = {}  # by run, so that one which several jobs need counts once
    rows = []
    for point in points:
        costs = {}
        if point.work:
            try:
                costs = _costs(point.work, checked)
            except Exception as error:
                point.problem = explain(error)
        total |= costs
        steps, kept = _sums(costs.values())
        figures = [f"{steps:,}", _size(kept)] if costs and not point.same_as else ["", ""]
        run = point.work.folder.path.name if point.work else ""
        rows.append([point.number, point.label, _state(point), *figures, run])

    print(table(["#", "job", "state", "steps", "disk", "run"], rows), end="\n\n")
    faulty = [point for point in points if point.problem]
    for point in faulty:
        print(f"#{point.number} cannot work: {printable(point.problem)}")
    if news := old_code_notice(points):
        print(printable(news))
    print(_total(total.values()))
    return 1 if faulty else 0


def _costs(work: Work, checked: dict[RunFolder, Cost]) -> dict[RunFolder, Cost]:
    for folder, job in work.due.items():
        if folder not in checked:
            checked[folder] = job.check()
    return {folder: checked[folder] for folder in work.due}


def _state(point: Point) -> str:
    if point.problem or not point.work:
        return "cannot work"
    if point.same_as:
        return f"same as #{point.same_as.number}"
    state = point.work.folder.state()
    return "to redo" if state is State.COMPLETE and not point.work.is_done() else state


def _sums(costs: Collection[Cost]) -> tuple[int, int]:
    return sum(cost.steps for cost in costs), sum(cost.kept_bytes for cost in costs)


def _total(costs: Collection[Cost]) -> str:
    if not costs:
        return "Nothing to run."
    steps, kept = _sums(costs)
    return (
        f"Runs to do: {len(costs)}, with at most {steps:,} steps. They keep {_size(kept)}, and each takes "
        f"up to {_size(max(cost.checkpoint_bytes for cost in costs))} more while it trains."
    )
