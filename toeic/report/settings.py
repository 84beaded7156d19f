"""A TOEIC run's record, under the keys of conf/toeic."""

from typing import Any

from wordlab.runs.request import Flat
from wordlab.runs.settings import (
    LIGHTNING_PARTS,
    Record,
    TaskSettings,
    backbone_settings,
    flatten,
    lightning_settings,
    option,
    requested,
    without,
)

_RECORDED = ("start", "data", "augmented", "finetune", "cascade", "job", "needs", *LIGHTNING_PARTS)
_DATA_OPTIONS = {"kaggle": "paper", "second": "second_bank"}  # by the data's label
_SECTIONS = (
    *("backbone", "head", "head_defaults", "init_from", "cascade"),
    *("augment", "corpus", "augmented", "finetune", "wrong_keys", "data"),
)


def _by_config_key(record: Record, request: Flat) -> Flat:
    settings = record["settings"]
    augmented, finetune = settings["augmented"], settings["finetune"]
    flat = _model(record, request) | {"augment": record["labels"]["augment"]}
    if augmented:
        flat |= _questions(augmented["source"], request) | flatten(augmented["stage"], "augmented", request)
    flat |= flatten(finetune, "finetune", request) | {"wrong_keys": 0} if finetune else {"finetune.epochs": 0}
    if augmented or finetune:
        flat |= lightning_settings(settings)
    # The stages' rates refer to the backbone's, unless they were set themselves.
    rate = request.get("backbone.learning_rate")
    if rate and rate in (flat.get("augmented.learning_rate"), flat.get("finetune.learning_rate")):
        flat["backbone.learning_rate"] = rate
    return flat | _data(record, request) | flatten(without(settings, *_RECORDED), "", request)


def _model(record: Record, request: Flat) -> Flat:
    settings, labels = record["settings"], record["labels"]
    start = settings["start"]
    if "backbone" in start:
        flat = backbone_settings(start["backbone"], "backbone", request)
    else:
        flat = flatten(start["files"], "init_from", request)
    flat |= {"head": labels["head"].removesuffix(" cascade")} | flatten(start["factory"], "head", request)
    if "cascade" not in settings:
        return flat | {"cascade": "none"}
    # The record lists the other judges without their names. A saved cascade brings its own.
    judges = requested(request, "cascade", "learning_rate") if "backbone" in start else {}
    chosen = request["cascade"] if request.get("cascade") not in (None, "none") else "default"
    return flat | {"cascade": chosen, **judges, "cascade.margin": settings["cascade"]["margin"]}


def _questions(source: Record, request: Flat) -> Flat:
    flat = flatten(without(source, "corpus"), "augment", request)
    if "corpus" in source:
        corpus = flatten(source["corpus"], "corpus", request)
        flat |= {"corpus": option("toeic/corpus", "sources", corpus.get("corpus.sources")) or "files"}
        flat |= requested(request, "corpus") | corpus
    return flat


def _data(record: Record, request: Flat) -> Flat:
    data, label = record["settings"]["data"], record["labels"]["data"]
    unused = ["skip_bad_rows"]
    if not record["settings"][
        "finetune"
    ]:  # the training files then matter only if validation is cut from them
        unused += ["drop_repeats", *["train"] * bool(data.get("validation"))]
    if request.get("data.path") or request.get("data.train"):
        unused.append("bank")
    return {"data": _DATA_OPTIONS.get(label, label)} | requested(request, "data", *unused)


def _is_part(record: Record, request: Flat) -> bool:
    return not record["settings"]["finetune"] and bool(request.get("finetune.epochs"))


def _validation_data(record: Record) -> Any:
    data = record["settings"]["data"]
    return data.get("validation") or without(data, "label", "train", "drop_repeats", "tests", "paper")


TOEIC = TaskSettings(_by_config_key, _SECTIONS, _is_part, _validation_data, "toeic solve FILE")
