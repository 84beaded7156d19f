"""BERTOEIC's Figure 3: accuracy by the number of augmented questions, as a table and as curves."""

from collections.abc import Sequence
from dataclasses import dataclass

from toeic.report.paper import BACKBONES, SIZES, STRATEGIES
from toeic.report.variants import SIZE, STRATEGY, Training, differences_of, size_text
from wordlab.report.average import Average
from wordlab.report.figure import Figure, Subplot
from wordlab.report.table import SETTINGS, Cell, Table
from wordlab.report.task import Part
from wordlab.report.variants import final_splits, grouped

_STAGES = {"Only Aug": Training.only_aug, "With FT": Training.with_ft}
_SUBPLOTS = 3  # side by side in one figure
_CAPTION = (
    "Accuracy by the number of augmented questions. Bars reach one standard deviation over seeds. "
    "A hollow point has a seed that is flagged or has no result, and a gap has no result at all."
)


@dataclass(frozen=True)
class _Family:
    """Trainings that differ only in their strategy and size."""

    model: str
    trainings: Sequence[Training]
    strategies: Sequence[str]
    split: str = "test"

    def curve(self, strategy: str, stage: str, sizes: Sequence[int]) -> dict[float, Average]:
        by_size = {one.size: one for one in self.trainings if one.strategy == strategy}
        return {
            size: _STAGES[stage](by_size[size], self.split) if size in by_size else Average()
            for size in sizes
        }

    def baseline(self, candidates: Sequence[Training]) -> float | None:
        """The accuracy with the same settings and no augmented stage."""
        settings = [one.final.settings | {"augmented": None} for one in self.trainings[:1]]
        return next(
            (one.with_ft(self.split).mean for one in candidates if one.final.settings in settings), None
        )


def figure3(found: Sequence[Training]) -> list[Part]:
    families = []
    for backbone in BACKBONES:
        own = [one for one in found if one.size in SIZES and one.follows_paper(backbone)]
        families += [_Family(backbone.name, alike, list(STRATEGIES)) for alike in _alike(own) or [[]]]
    if not any(family.trainings for family in families):
        families = []
    return _by_size(
        "toeic-figure3",
        "BERTOEIC, Figure 3: test accuracy (%) by the number of augmented questions",
        families,
        SIZES,
        found,
        is_papers=True,
    )


def other_sizes(others: Sequence[Training]) -> list[Part]:
    sized = [one for one in others if one.size]
    # A first stage that was fine-tuned is also a point on the curve of those that were not.
    firsts = dict.fromkeys(one.first for one in sized if one.is_finetuned)
    borrowed = [Training(first, first) for first in firsts if first]
    families = [
        _Family(
            f"{alike[0].backbone}, rate {alike[0].rate_text}",
            alike,
            list(dict.fromkeys(one.strategy for one in alike)),
            split,
        )
        for alike in _alike(sized + borrowed)
        if len({one.size for one in alike}) > 1 and any(one in sized for one in alike)
        for split in final_splits(one.earliest for one in alike)
    ]
    sizes = sorted({one.size for family in families for one in family.trainings})
    title = "TOEIC with other settings: accuracy (%) by the number of augmented questions"
    return _by_size("toeic-other-sizes", title, families, sizes, others, is_papers=False) if families else []


def _alike(found: Sequence[Training]) -> list[list[Training]]:
    # A strategy's own settings may differ, as long as no two trainings then claim one point of a curve.
    loosely = grouped(found, lambda one: one.final.apart_from(f"{STRATEGY}.*", SIZE))
    families = []
    for group in loosely:
        curves = grouped(group, lambda one: one.final.apart_from(SIZE))
        if len(curves) == len({one.strategy for one in group}):
            families.append(group)
        else:
            families += curves
    return families


def _by_size(
    name: str,
    title: str,
    families: Sequence[_Family],
    sizes: Sequence[int],
    candidates: Sequence[Training],
    is_papers: bool,
) -> list[Part]:
    differences = differences_of(family.trainings[0] for family in families if family.trainings)
    rows: list[list[Cell]] = []
    finetuned = is_papers or any(one.is_finetuned for family in families for one in family.trainings)
    subplots: dict[str, list[Subplot]] = {stage: [] for stage in _STAGES if finetuned or stage == "Only Aug"}
    for family in families:
        model = family.model if family.split == "test" else f"{family.model} on {family.split}"
        settings = differences.of(family.trainings[0].final) if family.trainings else None
        baseline = family.baseline(candidates)
        levels = {} if baseline is None else {"No augmentation": baseline}
        for stage in subplots:
            curves = {
                STRATEGIES.get(kind, kind): family.curve(kind, stage, sizes) for kind in family.strategies
            }
            rows += [[model, stage, label, *curve.values(), settings] for label, curve in curves.items()]
            if family.trainings:
                # A size that only other subplots have is no gap in this one.
                own = set(sizes if is_papers else (one.size for one in family.trainings))
                curves = {
                    label: {x: y for x, y in curve.items() if x in own} for label, curve in curves.items()
                }
                twins = [other for other in families if other.model == family.model]
                heading = f"{model}\n{settings}" if settings and len(twins) > 1 else model
                heading = heading.replace(", rate ", "\nlearning rate ", 1)
                subplots[stage].append(Subplot(heading, curves, levels))

    header = ["Model", "Stage", "Data", *map(size_text, sizes), SETTINGS]
    notes = ["The paper draws these curves and gives no figures for them."] * is_papers + differences.notes
    command = "python -m toeic.train -m experiment=figure3" if is_papers else None
    parts: list[Part] = [Table(name, title, header, rows, notes, command, intervals=False)]
    for start in range(0, len(subplots["Only Aug"]), _SUBPLOTS):
        parts.append(
            Figure(
                f"{name}-{start // _SUBPLOTS + 1}" if start else name,
                _CAPTION,
                "Augmented questions",
                {size: size_text(size) for size in sizes},
                {f"{stage}: accuracy (%)": row[start : start + _SUBPLOTS] for stage, row in subplots.items()},
                list(STRATEGIES.values()),
            )
        )
    return parts
