"""What BERTOEIC states: its settings, which come from its experiments' YAML, and its figures."""

from typing import Any, NamedTuple

from wordlab.io.presets import class_name, preset

# Table 5 of Lee et al. (2022): Only Aug and With FT, for BERT, RoBERTa and ELECTRA.
PUBLISHED: dict[str, list[tuple[str | None, str]]] = {
    "none": [(None, "86.22"), (None, "96.14"), (None, "90.63")],
    "random": [("84.02", "92.01"), ("93.11", "96.41"), ("94.21", "97.24")],
    "pos": [("90.08", "94.21"), ("95.59", "96.96"), ("96.14", "97.52")],
    "lemma": [("90.63", "94.21"), ("95.04", "97.24"), ("96.96", "98.07")],
    "mixed": [("91.46", "95.04"), ("96.41", "97.52"), ("97.24", "98.07")],
}
STRATEGIES = {"random": "Random & Brute", "pos": "POS-tagging", "lemma": "Lemmatizing", "mixed": "Mixed"}
SIZES = tuple(map(int, preset("toeic/experiment/figure3").swept("augment.size")))
RATES = tuple(map(float, preset("toeic/experiment/learning_rates").swept("backbone.learning_rate")))


class PaperBackbone(NamedTuple):
    name: str
    hub_ids: tuple[str, ...]
    learning_rate: float


def _backbone(name: str, option: str) -> PaperBackbone:
    settings = preset(f"common/backbone/{option}").settings
    # The hub also knows its oldest models without their owner.
    return PaperBackbone(
        name, (settings["name"], settings["name"].rpartition("/")[2]), settings["learning_rate"]
    )


BACKBONES = [
    _backbone("BERT-large", "bert_large"),
    _backbone("RoBERTa-large", "roberta_large"),
    _backbone("ELECTRA-large", "electra_large"),
]


def stated(augmented: bool, finetuned: bool) -> dict[str, Any]:
    """By path, what the paper states for every run with these stages."""
    paper, choices = preset("toeic/experiment/bertoeic")
    settings = {
        "start.factory.class": class_name(preset(f"toeic/head/{choices['head']}").settings),
        "start.factory.max_length": paper["head"]["max_length"],
        "data.label": "paper",
    }
    for key in ("epochs", "batch_size"):
        if augmented:
            settings[f"augmented.stage.{key}"] = paper["augmented"][key]
        if finetuned:
            settings[f"finetune.{key}"] = paper["finetune"][key]
    return settings | ({"data.drop_repeats": paper["data"]["drop_repeats"]} if finetuned else {})
