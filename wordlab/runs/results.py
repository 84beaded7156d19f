"""From a run's predictions to its files, metrics, flags and summary."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from wordlab.core import ranks
from wordlab.runs.context import RunContext
from wordlab.runs.job import Result

Prediction = TypeVar("Prediction")
Row = Mapping[str, Any]
Measured = dict[str, dict[str, dict[str, Any]]]  # model -> split -> metrics

_WORST_SHOWN = 25


@dataclass(frozen=True)
class Grading(Generic[Prediction]):
    """How a task judges its predictions."""

    row: Callable[[Prediction], Row]  # of a predictions file
    measure: Callable[[Sequence[Prediction]], dict[str, Any]]
    headline: Sequence[str]  # the measures for TensorBoard's HParams tab; the first is the run's score
    error_header: Sequence[str]
    worst_errors: Callable[[Sequence[Row]], Iterable[Sequence[str]]]
    flags: Callable[[Measured, Mapping[str, Any]], list[str]]
    summary: Callable[[Measured], str]


def conclude(
    context: RunContext,
    grading: Grading[Prediction],
    predictions: Mapping[str, Mapping[str, Sequence[Prediction]]],
    details: dict[str, Any],
    earlier: Measured | None = None,
) -> Result:
    """Write and measure each model's predictions for each split. The last model is the run's own."""
    measured, last = dict(earlier or {}), list(predictions)[-1]
    for model, splits in predictions.items():
        measured[model] = {split: grading.measure(own) for split, own in splits.items()}
        for split, own in splits.items():
            rows = list(map(grading.row, own))
            context.write_predictions(model, split, rows)
            if model == last and context.has_tensorboard and ranks.rank() == 0:
                errors = [*grading.worst_errors(rows)][:_WORST_SHOWN]
                _show_table(context, model, f"worst_errors/{split}", grading.error_header, errors)
    headline = {
        f"{split}_{name}": metrics[name]
        for split, metrics in measured[last].items()
        for name in grading.headline
        if metrics[name] is not None
    }
    score = measured[last].get("validation", {}).get(grading.headline[0])
    flags = grading.flags(measured, details)
    if leaked := details.get("leaked"):
        flags.append(f"the starting model was trained on {leaked:,} of the examples that it is scored on")
    return Result(score, measured, headline, grading.summary(measured), flags, details)


def _show_table(
    context: RunContext, model: str, tag: str, header: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    """In TensorBoard's Text tab."""
    from torch.utils.tensorboard import SummaryWriter

    cells = [map(_plain, header), ["---"] * len(header), *(map(_plain, row) for row in rows)]
    with SummaryWriter(str(context.folder.tensorboard / model)) as writer:
        writer.add_text(tag, "\n".join(f"| {' | '.join(row)} |" for row in cells))


def _plain(cell: Any) -> str:
    """Text that Markdown and HTML leave alone."""
    return re.sub(r"[^\w .,]|_", lambda match: f"&#{ord(match[0])};", " ".join(str(cell).split()))
