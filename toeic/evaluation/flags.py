"""Reasons to distrust a run's result."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

COLUMNS = {"start": "No training", "augmented": "Only Aug", "finetune": "With FT"}

# A stage is still climbing if this last share of its steps gained more than a standard error.
_LAST_SHARE = 1 / 3


def flags(stages: Mapping[str, Any], details: Mapping[str, Any]) -> list[str]:
    return [
        f"{COLUMNS[stage]}: {reason}"
        for stage, splits in stages.items()
        for reason in _reasons(stage, splits["validation"], details.get(stage, {}))
    ]


def _reasons(stage: str, validation: Mapping[str, Any], training: Mapping[str, Any]) -> Iterator[str]:
    longer = f"Raise {stage}.epochs" + (" or augment.size." if stage == "augmented" else ".")
    if validation["interval"][0] <= validation["chance"]:
        yield "validation accuracy did not leave chance level"
    elif not training.get("left_plateau", True):
        yield f"training ended on the plateau where a new head starts, before it converged. {longer}"
    elif climb := _last_climb(training, validation["count"]):
        gain = "{:.1%}, then {:.1%}".format(*climb)
        yield f"validation accuracy was still climbing when training ended ({gain}). {longer}"
    if training.get("chosen_step") == 0:
        yield "training did not beat the starting model on validation, so the starting model was kept"


def _last_climb(training: Mapping[str, Any], questions: int) -> tuple[float, float] | None:
    """The best accuracy before the last steps, and the final one, if that is clearly higher."""
    validations = training.get("validations", [])
    earlier = [
        one["accuracy"] for one in validations if 0 < one["step"] <= (1 - _LAST_SHARE) * training["steps"] + 1
    ]
    if not earlier or training["stopped_early"]:
        return None
    before, last = max(earlier), validations[-1]["accuracy"]
    return (before, last) if last - before > math.sqrt(last * (1 - last) / questions) else None
