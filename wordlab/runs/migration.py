"""Earlier releases' run records and checkpoints, read as today's."""

import math
from pathlib import Path
from typing import Any

from wordlab.core.inputs import json_hash
from wordlab.training.settings import Stage

# Format 1 knew built-in code by version numbers alone, so which of its files differ cannot be told.
UNKNOWN_FILES = "an earlier WordLab"
_RENAMED_CLASSES = {"ComplexityData": "ComplexityDataModule"}  # in format 3


def upgrade_record(record: dict[str, Any]) -> dict[str, Any]:
    settings = record["settings"]
    if record["format"] == 1:
        record, settings = record | {"code": _code(settings)}, _without_code(settings, [])
    settings = _renamed(settings)
    return record | {"settings": settings, "variant": json_hash(settings)[:16]}


def upgrade_checkpoint(target: Path, stage: Stage, examples: int, data_module: str) -> None:
    """Up to format 2, a checkpoint was not Lightning's. Write the one that Lightning would have saved."""
    if target.exists() or not (old := target.with_suffix(".pt")).exists():
        return
    import torch

    from wordlab.training.callbacks.resuming import AtomicCheckpointIO
    from wordlab.training.optimization import linear_factor

    saved = torch.load(old, map_location="cpu", weights_only=True)
    history, steps = saved["progress"], stage.steps(examples)
    step, history["waited"] = history.pop("step"), history.pop("validations_since_best")
    history.setdefault("score_to_beat", history["best_score"])
    history.setdefault("validations", [])
    for group in saved["optimizer"]["param_groups"]:
        group["lr"] = stage.learning_rate * linear_factor(math.ceil(stage.warmup * steps), steps, step)
    position = dict(zip(("epoch", "batch"), divmod(step, steps // stage.epochs), strict=True))
    count = dict.fromkeys(["total", "current"], dict.fromkeys(["ready", "completed"], step))
    optimizer_steps = {"optimizer": {"step": count, "zero_grad": count}}
    weights, best = (
        {f"model.{name}": weight for name, weight in saved[key].items()}
        for key in ("weights", "best_weights")
    )
    is_finished = step == steps or history["waited"] >= (stage.patience or math.inf)
    checkpoint = {
        "pytorch-lightning_version": "2.6.0",
        "global_step": step,
        "state_dict": weights,
        "optimizer_states": [saved["optimizer"]],
        "lr_schedulers": [{"last_epoch": step, "lr_lambdas": [None, None]}],
        "loops": {"fit_loop": {"epoch_loop.automatic_optimization.optim_progress": optimizer_steps}},
        "callbacks": {"BestWeights": {"history": history, "weights": best}},
        "resuming": {"position": position, "batches": step, "is_finished": is_finished},
        data_module: position,
    }
    AtomicCheckpointIO().save_checkpoint(checkpoint, target)


def _renamed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_renamed, value))
    if not isinstance(value, dict):
        return value
    is_ours = value.get("source") != "user" and value.get("class") in _RENAMED_CLASSES
    renamed = {"class": _RENAMED_CLASSES[value["class"]]} if is_ours else {}
    return {key: _renamed(item) for key, item in value.items()} | renamed


def _code(settings: dict[str, Any]) -> dict[str, Any]:
    marks: list[Any] = []
    _without_code(settings | {"needs": []}, marks)
    return {"files": {UNKNOWN_FILES: json_hash(marks)[:16]}, "needs": list(map(_code, settings["needs"]))}


def _without_code(value: Any, marks: list[Any]) -> Any:
    """Move each built-in class's version, and the hashes of each user's class, to `marks`."""
    if isinstance(value, list):
        return [_without_code(item, marks) for item in value]
    if not isinstance(value, dict):
        return value
    value = {key: _without_code(item, marks) for key, item in value.items()}
    if {"class", "version", "source"} <= value.keys() and isinstance(value["source"], list):
        marks.append(value["source"])
        value["source"] = "user"
    elif {"class", "version"} <= value.keys():
        marks.append(value.pop("version"))
    return value
