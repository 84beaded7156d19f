"""From a run's predictions to its files, metrics and summary."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from lcp.item import Item
from lcp.metrics import MEASURES, evaluate
from wordlab.runs.context import RunContext
from wordlab.runs.job import Result

Rows = Sequence[Mapping[str, Any]]

_ITEM_COLUMNS = ("id", "token", "corpus", "sentence", "complexity")
_WORST = 25


def prediction_rows(items: Sequence[Item], predictions: Iterable[float]) -> Rows:
    return [
        {name: getattr(item, name) for name in _ITEM_COLUMNS} | {"prediction": float(prediction)}
        for item, prediction in zip(items, predictions, strict=True)
    ]


def record(
    context: RunContext,
    predictions: Mapping[str, Mapping[str, Rows]],
    details: dict[str, Any],
    measure: Callable[[Rows], dict[str, Any]] = evaluate,
) -> Result:
    """Write and measure each stage's rows for each split. The last stage is the run's own result."""
    stages: dict[str, dict[str, Any]] = {}
    for stage, splits in predictions.items():
        for split, rows in splits.items():
            context.write_predictions(stage, split, rows)
        stages[stage] = {split: measure(rows) for split, rows in splits.items()}
    last = list(stages)[-1]
    for split, rows in predictions[last].items():
        worst = sorted(rows, key=lambda row: -abs(row["prediction"] - row["complexity"]))[:_WORST]
        cells = [[cell(value) for value in row.values()] for row in worst]
        context.show_table(last, f"worst_errors/{split}", list(rows[0]), cells)

    headline = {
        f"{split}_{name}": metrics[name]
        for split, metrics in stages[last].items()
        for name in ("pearson", "mae")
        if metrics[name] is not None
    }
    flags = [
        f"{stage} is at chance level: its validation Pearson is not clearly above 0."
        for stage, splits in stages.items()
        if (splits["validation"]["pearson_interval"] or [0])[0] <= 0
    ]
    return Result(stages[last]["validation"]["pearson"], stages, headline, _summary(stages), flags, details)


def _summary(stages: Mapping[str, Mapping[str, Any]]) -> str:
    parts = {stage: dict(_parts(splits)) for stage, splits in stages.items()}
    rows = []
    for part in next(iter(parts.values())):
        for stage, own in parts.items():
            metrics = own[part]
            pearson, *others = (cell(metrics[name]) for name in MEASURES)
            interval = " to ".join(f"{end:.3f}" for end in metrics["pearson_interval"] or ())
            coverage = (
                [f"{metrics['coverage']:.1%}", f"{metrics['width']:.3f}"] if "coverage" in metrics else []
            )
            rows.append([f"{part} ({metrics['count']:,})", stage, pearson, interval, *others, *coverage])
    header = [
        "split",
        "model",
        "Pearson",
        "95% interval",
        "Spearman",
        "MAE",
        "MSE",
        "R2",
        "coverage",
        "width",
    ]
    columns = max(map(len, rows))
    padded = [row + [""] * (columns - len(row)) for row in rows]
    return tabulate(padded, header[:columns], disable_numparse=True)


def _parts(splits: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A split that mixes single words and phrases is shown as two, if it was measured so."""
    for split, metrics in splits.items():
        subtasks = metrics.get("by_subtask", {})
        if len(subtasks) > 1:
            yield from ((f"{split}, {name}", part) for name, part in subtasks.items())
        else:
            yield split, metrics


def cell(value: Any) -> str:
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
