"""Whether two runs differ, or two groups of seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wordlab.errors import WordLabError
from wordlab.report.axes import Trial, differing, select, separating, variants_of
from wordlab.report.runs import Run, Runs
from wordlab.report.table import Cell, Table
from wordlab.report.task import Rows, TaskReport

_TWO_MODELS = "It compares these two models, and says nothing of other seeds."


@dataclass(frozen=True)
class Side:
    """One run, or the complete seeds of one set of settings."""

    name: str
    runs: Sequence[Run]
    remarks: str

    @classmethod
    def of(cls, run: Run) -> "Side":
        return cls(run.name, [run], run.status)

    @classmethod
    def named(cls, name: str, runs: Runs, found: Sequence[Trial]) -> "Side":
        """`name` is a run's folder or name, or else settings that choose among the trials."""
        try:
            return cls.of(runs.find(name))
        except (WordLabError, OSError):
            if "=" not in name:
                raise
        variants = variants_of(select(found, name))
        if len(variants) > 1:
            keys = separating([list(variants.values())])
            cure = "They have other code or other contents in a file, so move one group to another folder."
            if keys:
                example = f"{name},{keys[0]}={next(iter(variants.values())).text(keys[0])}"
                cure = f"Add a value for {' and '.join(keys)}, as in {example}."
            raise WordLabError(
                f"{name} fits {len(variants)} groups of runs that differ in more than the seed. {cure}"
            )
        [variant] = variants
        seeds = sorted((source.run for source in variant.sources), key=lambda run: run.seed)
        if not (complete := [run for run in seeds if run.stages]):
            raise WordLabError(f"No run with {name} is complete.")
        remarks = [
            f"seed{'s' * (len(complete) > 1)} {', '.join(str(run.seed) for run in complete)}",
            *(f"seed {run.seed} {run.status}" for run in seeds if run.status != "complete"),
            *["seeds of different code"] * (len({source.code_name for source in variant.sources}) > 1),
        ]
        return cls(name, complete, "; ".join(remarks))


def compare(first: Side | Run, second: Side | Run, tasks: Sequence[TaskReport]) -> Table:
    """A paired test of the sides' last stages, on each test set that they share."""
    a, b = (side if isinstance(side, Side) else Side.of(side) for side in (first, second))
    task = next((task for task in tasks if task.task == a.runs[0].task == b.runs[0].task), None)
    if task is None:
        raise WordLabError(f"A run of {a.runs[0].task} cannot be compared with one of {b.runs[0].task}.")
    has_seeds = len(a.runs) + len(b.runs) > 2
    if has_seeds and (shared := [run.name for run in a.runs if run.name in (one.name for one in b.runs)]):
        raise WordLabError(f"{shared[0]} is on both sides. Compare groups that share no run.")

    def example(row: Mapping[str, Any]) -> list[Any]:
        return [row[column] for column in task.example_columns]

    def have_same_examples(seeds: Sequence[Rows]) -> bool:
        return all(list(map(example, rows)) == list(map(example, seeds[0])) for rows in seeds[1:])

    # Examples are paired by what they say: equal ids prove nothing across files.
    ours, theirs = (
        {
            split: [sorted(run.predictions(split), key=example) for run in side.runs]
            for split in side.runs[0].final_splits
        }
        for side in (a, b)
    )
    rows: list[list[Cell]] = []
    for split in list(ours):
        if twins := [name for name in theirs if have_same_examples([*ours[split], *theirs[name]])]:
            one, other = ours.pop(split), theirs.pop(twins[0])
            result = task.seeds_test(one, other) if has_seeds else task.paired_test(one[0], other[0])
            x, y = task.measure.scale * result.first, task.measure.scale * result.second
            figures = [f"{value:.{task.measure.digits}f}" for value in (x, y, y - x)]
            rows.append([split, len(one[0]), *figures, f"{result.p_value:.3g}", result.evidence])
    if not rows:
        raise WordLabError(
            f"{a.name} and {b.name} were tested on different data, so no paired test is possible."
        )
    keys = differing([Trial(side.runs[0], side.runs[0].configured.values) for side in (a, b)])
    notes = [
        f"A is {a.name} ({a.remarks}), and B is {b.name} ({b.remarks}).",
        *[f"They differ in {', '.join(keys)}."] * bool(keys),
        *(_over_seeds(a, b) if has_seeds else [f"{task.test_name}, two-sided. {_TWO_MODELS}"]),
        *(f"Only one of them was tested on {split}." for split in [*ours, *theirs]),
    ]
    header = ["Tested on", "Examples", "A", "B", "Gain of B", "p", "Evidence"]
    return Table("comparison", f"Comparison: {task.measure.key}", header, rows, notes)


def _over_seeds(a: Side, b: Side) -> list[str]:
    return [
        "Welch's t-test of the means, two-sided. It allows for chance in both the seeds and the examples.",
        *(
            f"{letter} is one model, so the test says nothing of its other seeds."
            for letter, side in (("A", a), ("B", b))
            if len(side.runs) == 1
        ),
    ]
