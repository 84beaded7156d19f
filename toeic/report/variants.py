"""TOEIC runs as variants for the report, and which of them have the settings that BERTOEIC states."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from toeic.report.paper import STRATEGIES, PaperBackbone, stated
from wordlab.report.average import Average, Measure
from wordlab.report.runs import Run
from wordlab.report.variants import Differences, Source, Variant, average_of, gather, own_settings

ACCURACY = Measure("accuracy", "interval", digits=2, scale=100)

STRATEGY = "augmented.source.strategy"
SIZE = "augmented.source.size"
RATE = ("augmented.stage.learning_rate", "finetune.learning_rate")
_COLUMNS = ("start.backbone.name", f"{STRATEGY}.class", SIZE, *RATE)  # the settings that tables show anyway
_WITH_FINETUNING = ("data.train", "data.drop_repeats")
_PAPERS_PARTS = {"start", "data", "augmented", "finetune", "job"}


@dataclass(frozen=True, eq=False)
class Training:
    """The model that a command ends with, and the one after its augmented stage."""

    final: Variant
    first: Variant | None

    @property
    def backbone(self) -> str:
        labels = self.final.labels
        return labels["backbone"] + (", trained before" if labels["start"] == "saved" else "")

    @property
    def strategy(self) -> str:
        return self.final.labels["augment"]

    @property
    def size(self) -> int:
        return self.final.labels["size"]

    @property
    def earliest(self) -> Variant:
        return self.first or self.final

    @property
    def is_finetuned(self) -> bool:
        return self.final.settings["finetune"] is not None

    @property
    def stages(self) -> list[dict[str, Any]]:
        augmented, finetune = self.final.settings["augmented"], self.final.settings["finetune"]
        return [stage for stage in (augmented and augmented["stage"], finetune) if stage]

    @property
    def rates(self) -> tuple[float, ...]:
        return tuple(dict.fromkeys(stage["learning_rate"] for stage in self.stages))

    @property
    def rate_text(self) -> str:
        return ", then ".join(f"{rate:g}" for rate in self.rates)

    @property
    def order(self) -> tuple[Any, ...]:
        known = ["none", *STRATEGIES, self.strategy]
        return self.backbone, known.index(self.strategy), self.strategy, self.size, self.rates

    def only_aug(self, split: str) -> Average:
        return average_of(self.first, split, ACCURACY)

    def with_ft(self, split: str) -> Average:
        return average_of(self.final if self.is_finetuned else None, split, ACCURACY)

    def follows_paper(self, backbone: PaperBackbone, rate: float | None = None) -> bool:
        """Whether it has all that the paper states, but for the number of augmented questions."""
        variant = self.final
        return (
            # Whatever else a run may have, such as a cascade or another optimiser, is no part of the paper.
            variant.settings.keys() <= _PAPERS_PARTS
            and not variant.has_users_class
            and variant.labels["start"] == "pretrained"
            and self.strategy in ("none", *STRATEGIES)
            and self.rates == (rate or backbone.learning_rate,)
            and any(variant.has({"start.backbone.name": name}) for name in backbone.hub_ids)
            and variant.has(stated(bool(variant.settings["augmented"]), self.is_finetuned))
        )


def differences_of(found: Iterable[Training]) -> Differences:
    return Differences([one.final for one in found], _COLUMNS, implied=_WITH_FINETUNING)


def trainings(runs: Sequence[Run]) -> list[Training]:
    """An augmented stage is listed alone only where nothing was fine-tuned from it."""
    variants = gather(source for run in runs for source in _sources(run))
    firsts = [variant for variant in variants if variant.sources[0].stage == "augmented"]
    found = []
    for variant in variants:
        if variant not in firsts:
            found.append(Training(variant, next((one for one in firsts if _builds_on(variant, one)), None)))
    used = {training.first for training in found}
    found += [Training(first, first) for first in firsts if first not in used]
    return sorted(found, key=lambda training: training.order)


def size_text(size: float) -> str:
    return f"{size // 1000:,}k" if size % 1000 == 0 else f"{size:,}"


def _builds_on(variant: Variant, first: Variant) -> bool:
    run = variant.sources[0].run
    has_settings = first.settings in map(_own, run.settings["needs"])
    return has_settings and any(source.code in run.code["needs"] for source in first.sources)


def _sources(run: Run) -> Iterator[Source]:
    settings = run.settings
    last = next((stage for stage in ("finetune", "augmented") if settings[stage]), "start")
    yield Source(_own(settings), run, last, run.code)
    for need, code in zip(settings["needs"], run.code["needs"], strict=True):
        yield Source(_own(need), run, "augmented", code, is_needed=True)


def _own(settings: dict[str, Any]) -> dict[str, Any]:
    return own_settings(settings, _PAPERS_PARTS | {"cascade"})  # its needs only repeat the rest
