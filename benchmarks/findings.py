"""BERTOEIC's findings in the runs of the `_small` experiments, with paired intervals on two test sets.

python -m benchmarks.findings runs parts/test.jsonl
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_rel
from tabulate import tabulate

from toeic.cli import main as toeic
from toeic.evaluation.solution import wilson_interval
from wordlab.report.runs import Run, Runs

_STRATEGIES = ("random", "pos", "lemma", "mixed")
_SIZES = (400, 1600, 6400)
_TESTS = ("the paper's test part", "the second bank")


class Recipe(NamedTuple):
    strategy: str
    size: int = _SIZES[-1]
    real_epochs: int = 0

    def __str__(self) -> str:
        column = f"With FT for {self.real_epochs}" if self.real_epochs else "Only Aug"
        return f"{self.strategy} {self.size}, {column}"


# For each test set, whether each seed is right on each question.
Marks = Mapping[Recipe, list[np.ndarray]]


def main(root: Path, second_bank: Path) -> None:
    seeds = defaultdict(list)
    for run in Runs.below(root).ranked("toeic"):
        if (run.labels["backbone"], run.labels["head"], run.labels["data"]) == (
            "roberta-base",
            "filled",
            "paper",
        ):
            recipe = Recipe(run.labels["augment"], run.labels["size"], run.labels["finetune_epochs"])
            seeds[recipe].append(_marks(run, second_bank, root / "second_bank" / f"{run.name}.jsonl"))
    marks = {recipe: list(map(np.array, zip(*own, strict=True))) for recipe, own in sorted(seeds.items())}
    print(
        tabulate(
            [[recipe, *map(_accuracy, tests)] for recipe, tests in marks.items()], ["", *_TESTS], "github"
        )
    )
    gains = [
        [finding, *(_gain(marks, better, worse, test) for test in range(len(_TESTS)))]
        for finding, better, worse in _claims()
        if marks.keys() >= {*better, *worse}
    ]
    print("\n" + tabulate(gains, ["gain in points", *_TESTS], "github"))


def _claims() -> Iterator[tuple[str, list[Recipe], list[Recipe]]]:
    """Each finding, as the recipes whose mean should be higher and those whose mean should be lower."""

    def each(*strategies: str, size: int = _SIZES[-1], epochs: int = 0) -> list[Recipe]:
        return [Recipe(strategy, size, epochs) for strategy in strategies or _STRATEGIES]

    yield "With FT over Only Aug", each(epochs=1), each()
    yield "1,600 over 400", each(size=1600), each(size=400)
    yield "6,400 over 1,600", each(), each(size=1600)
    for epochs in (1, 2):
        yield f"augmenting over none for {epochs}", each(epochs=1), each("none", size=0, epochs=epochs)
    pairs = [
        ("pos", "random"),
        ("lemma", "random"),
        ("mixed", "random"),
        ("mixed", "pos"),
        ("mixed", "lemma"),
    ]
    for one, other in [*pairs, ("exam", "mixed")]:
        for column, epochs in (("Only Aug", 0), ("With FT", 1)):
            yield f"{one} over {other}, {column}", each(one, epochs=epochs), each(other, epochs=epochs)


def _marks(run: Run, second_bank: Path, answers: Path) -> list[list[bool]]:
    if not answers.exists() and toeic(
        ["solve", str(second_bank), "--model", str(run.folder.path), "-o", str(answers)]
    ):
        sys.exit(f"Could not solve all of {second_bank}.")
    second = map(json.loads, answers.read_bytes().splitlines())
    return [[row["correct"] for row in rows] for rows in (run.predictions("test"), second)]


def _accuracy(marks: np.ndarray) -> str:
    by_seed = 100 * marks.mean(axis=1)
    if len(by_seed) > 1:
        return f"{by_seed.mean():.1f} ± {by_seed.std(ddof=1):.1f}, n={len(by_seed)}"
    low, high = wilson_interval(int(marks.sum()), marks.size)
    return f"{by_seed[0]:.2f} ({100 * low:.1f} to {100 * high:.1f})"


def _gain(marks: Marks, better: list[Recipe], worse: list[Recipe], test: int) -> str:
    one, other = (
        100 * np.mean([marks[recipe][test].mean(axis=0) for recipe in side], axis=0)
        for side in (better, worse)
    )
    low, high = ttest_rel(one, other).confidence_interval()
    return f"{(one - other).mean():.1f} ({low:.1f} to {high:.1f})"


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
