"""BERTOEIC's Table 5 and learning-rate search, and tables like them for runs with other settings."""

import re
from collections.abc import Sequence

from toeic.report.paper import BACKBONES, PUBLISHED, RATES, SIZES, STRATEGIES
from toeic.report.sizes import figure3, other_sizes
from toeic.report.variants import ACCURACY, RATE, Training, differences_of, size_text, trainings
from wordlab.report.average import Average
from wordlab.report.paired import Paired, accuracy_over_seeds, mcnemar
from wordlab.report.runs import Run
from wordlab.report.table import SETTINGS, Cell, Table
from wordlab.report.task import Part, Rows, TaskReport
from wordlab.report.variants import average_of, final_splits, grouped


def parts(runs: Sequence[Run]) -> list[Part]:
    found = trainings(runs)
    others = [training for training in found if not _is_papers(training)]
    return [
        _table5(found),
        *figure3(found),
        _learning_rates(found),
        *map(_other_results, grouped(others, _data_and_head)),
        *other_sizes(others),
        *_other_rates(others),
    ]


def _is_papers(training: Training) -> bool:
    """Whether one of the paper's tables shows it."""
    if training.strategy == "none":
        return any(training.follows_paper(backbone, rate) for backbone in BACKBONES for rate in RATES)
    return training.size in SIZES and any(map(training.follows_paper, BACKBONES))


def _table5(found: Sequence[Training]) -> Table:
    full = [one for one in found if one.size in (0, SIZES[-1]) and any(map(one.follows_paper, BACKBONES))]
    differences = differences_of(full)
    rows: list[list[Cell]] = []
    for at, backbone in enumerate(BACKBONES):
        for strategy, published in PUBLISHED.items():
            data = STRATEGIES.get(strategy, "Kaggle TOEIC")
            matches = [one for one in full if one.strategy == strategy and one.follows_paper(backbone)]
            results = [
                (one.only_aug("test"), one.with_ft("test"), differences.of(one.final)) for one in matches
            ]
            for only_aug, with_ft, settings in results or [(Average(), Average(), None)]:
                first = None if strategy == "none" else only_aug
                rows.append(
                    [backbone.name, data, first, published[at][0], with_ft, published[at][1], settings]
                )
    return Table(
        "toeic-table5",
        "BERTOEIC, Table 5: test accuracy (%)",
        ["Model", "Data", "Only Aug", "Paper, Only Aug", "With FT", "Paper, With FT", SETTINGS],
        rows,
        ["With 1,450k augmented questions. The paper made its own from AI Hub's corpus.", *differences.notes],
        "python -m toeic.train -m experiment=table5",
    )


def _learning_rates(found: Sequence[Training]) -> Table:
    plain = [one for one in found if one.strategy == "none" and _is_papers(one)]
    differences = differences_of(plain)
    rows: list[list[Cell]] = []
    for backbone in BACKBONES if plain else []:
        own = [one for one in plain if any(one.follows_paper(backbone, rate) for rate in RATES)]
        for search in grouped(own, lambda one: one.final.apart_from(*RATE)) or [[]]:
            for rate in RATES:
                tried = next((one for one in search if one.rates == (rate,)), None)
                chosen = "chosen" if rate == backbone.learning_rate else None
                settings = differences.of(search[0].final) if search else None
                rows.append([backbone.name, f"{rate:g}", *_searched(tried, search), chosen, settings])
    return Table(
        "toeic-learning-rates",
        "BERTOEIC, the learning-rate search: validation accuracy (%)",
        ["Model", "Rate", "Accuracy", "Ours", "Paper", SETTINGS],
        rows,
        [
            "Trained on the Kaggle questions alone. The paper gives its choices, and no figures.",
            *differences.notes,
        ],
        "python -m toeic.train -m experiment=learning_rates",
    )


def _other_rates(others: Sequence[Training]) -> list[Table]:
    searches = [
        search for search in grouped(others, lambda one: one.final.apart_from(*RATE)) if len(search) > 1
    ]
    differences = differences_of(search[0] for search in searches)
    rows = [
        [
            *(one.backbone, _augmentation(one), one.rate_text),
            *_searched(one, search),
            differences.of(one.final),
        ]
        for search in searches
        for one in search
    ]
    header = ["Model", "Augmentation", "Rate", "Accuracy", "Ours", SETTINGS]
    title = "TOEIC with other settings, by learning rate: validation accuracy (%)"
    return [Table("toeic-other-learning-rates", title, header, rows, differences.notes)] if rows else []


def _searched(tried: Training | None, search: Sequence[Training]) -> list[Cell]:
    """A rate's validation accuracy, and whether it is the best of two or more."""
    means = [mean for one in search if (mean := one.final.average("validation", ACCURACY).mean) is not None]
    average = average_of(tried.final if tried else None, "validation", ACCURACY)
    return [average, f"best of {len(means)}" if len(means) > 1 and average.mean == max(means) else None]


def _other_results(group: Sequence[Training]) -> Table:
    differences = differences_of(group)
    rows: list[list[Cell]] = []
    for one in group:
        for split in final_splits([one.earliest]):
            untrained = None if one.stages else one.final.average(split, ACCURACY)
            only_aug = one.only_aug(split) if one.first else None
            with_ft = one.with_ft(split) if one.is_finetuned else None
            results = [untrained, only_aug, with_ft]
            rows.append(
                [one.backbone, _augmentation(one), one.rate_text, split, *results, differences.of(one.final)]
            )
    header = ["Model", "Augmentation", "Rate", "Tested on", "No training", "Only Aug", "With FT", SETTINGS]
    filled = [at for at in range(len(header)) if any(row[at] for row in rows)]
    data, head = _data_and_head(group[0])
    return Table(
        re.sub(r"\W+", "-", f"toeic-other-{data}-{head}"),
        f"TOEIC with other settings, {data} data and the {head} head: accuracy (%)",
        [header[at] for at in filled],
        [[row[at] for at in filled] for row in rows],
        ["These settings are not the paper's, so its figures do not apply.", *differences.notes],
    )


def _data_and_head(training: Training) -> tuple[str, str]:
    return training.final.labels["data"], training.final.labels["head"]


def _augmentation(training: Training) -> str:
    return f"{training.strategy}, {size_text(training.size)}" if training.size else training.strategy


def _paired_test(first: Rows, second: Rows) -> Paired:
    return mcnemar([row["correct"] for row in first], [row["correct"] for row in second])


def _seeds_test(first: Sequence[Rows], second: Sequence[Rows]) -> Paired:
    return accuracy_over_seeds(
        *([[row["correct"] for row in run] for run in side] for side in (first, second))
    )


BERTOEIC = TaskReport(
    "toeic",
    parts,
    ("question", "options", "answer"),
    _paired_test,
    "McNemar's exact test",
    _seeds_test,
    ACCURACY,
)
