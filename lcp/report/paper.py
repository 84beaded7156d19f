"""The rows of JUST-BLUE's tables (Bani Yaseen et al. 2021): their YAML's settings, and their figures."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lcp.report.variants import PEARSON
from wordlab.io.presets import class_name, preset
from wordlab.report.average import Measure
from wordlab.report.variants import Variant

_CONFIG = preset("lcp/config")
_JUST_BLUE = preset("lcp/experiment/just_blue")
_TABLE4 = preset("lcp/experiment/table4")
# Of a recipe's settings, those that a run must share with the paper, and those that its Table 4 varies.
_STATED = (
    "epochs",
    "max_length",
    "learning_rate",
    "batch_size",
    "held_out",
    "validate_every",
    "freeze_embeddings",
)
_TUNED = ("learning_rate", "epochs", "max_length", "batch_size", "monitor", "min_delta", "validate_every")
_PAPERS_PARTS = {"member", "members", "groups", "data", "job"}

_TABLE2_FIGURES = ("0.8258", "0.8268", "0.8252")
_TABLE4_FIGURES = (
    *("0.796245", "0.799285", "0.80589", "0.819013", "0.827414"),
    *("0.784574", "0.815554", "0.818949", "0.827172", "0.82385"),
)


@dataclass(frozen=True)
class PaperRow:
    cells: tuple[str, ...]
    settings: dict[str, Any]  # by path
    published: str | None
    split: str = "validation"
    measure: Measure = PEARSON

    def fits(self, variant: Variant) -> bool:
        return (
            # Whatever else a run may have, such as another optimiser, is no part of the paper.
            variant.settings.keys() <= _PAPERS_PARTS
            and not variant.has_users_class
            and _weights(variant.flat) == _weights(self.settings)
            and variant.has({"data.name": "complex_single"} | self.settings)
        )


@dataclass(frozen=True)
class PaperTable:
    experiment: str
    title: str
    header: tuple[str, ...]
    rows: list[PaperRow]
    note: str


def _weights(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if path.startswith("groups.")}


def _baseline(option: str) -> dict[str, Any]:
    return {"member.class": class_name(preset(f"lcp/member/{option}").settings)}


def _system(
    *groups: str,
    size: str = _JUST_BLUE.choices["backbones"],
    token: float = _JUST_BLUE.settings["token_weight"],
    tuned: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for group in groups:
        backbone = preset(f"common/backbone/{preset(f'lcp/backbones/{size}').choices[group]}")
        for name, weight in preset(f"lcp/ensemble/{_JUST_BLUE.choices['ensemble']}").settings[group].items():
            member, at = _CONFIG.settings["members"][name], f"members.{name}"
            recipe = preset(f"lcp/recipe/{_CONFIG.choices[f'{at}.train']}").settings
            train = {key: recipe[key] for key in _STATED}
            if tuned and f"{at}.train" in _TABLE4.choices:
                train |= tuned
            settings |= {
                f"groups.{group}.{name}": round(1 - token, 12) if weight == "rest" else token,
                f"{at}.class": class_name(member),
                f"{at}.input": member["input"],
                f"{at}.backbone.name": backbone.settings["name"],
                **{f"{at}.train.{key}": value for key, value in train.items()},
            }
    return settings


def _table2_rows() -> Iterator[PaperRow]:
    weights = map(float, preset("lcp/experiment/table2").swept("token_weight"))
    for token, published in zip(weights, _TABLE2_FIGURES, strict=True):
        cells = f"{100 * token:.0f}", f"{100 * (1 - token):.0f}"
        yield PaperRow(cells, _system("roberta", token=token), published)


def _table4_rows() -> Iterator[PaperRow]:
    for row, published in zip(_TABLE4.swept("table4.row"), _TABLE4_FIGURES, strict=True):
        recipe = preset("lcp/recipe/table4").resolved(table4=_TABLE4.settings["table4"] | {"row": row})
        tuned = {key: recipe[key] for key in _TUNED}
        cells = row.removeprefix("row"), *map(str, tuned.values())
        yield PaperRow(cells, _system("bert", "roberta", tuned=tuned), published)


_BOTH = _system("bert", "roberta")
_LARGE = _system("bert", "roberta", size="large")

TABLES = [
    PaperTable(
        "table1",
        "Table 1: Pearson on validation",
        ("Model",),
        [
            PaperRow(("SVM",), _baseline("svm"), "0.3472"),
            PaperRow(("Random forest",), _baseline("random_forest"), "0.4503"),
            PaperRow(("BERT",), _system("bert"), "0.8199"),
            PaperRow(("RoBERTa",), _system("roberta"), "0.8268"),
            PaperRow(("BERT and RoBERTa",), _BOTH, "0.8190"),
        ],
        "The paper names no features for its SVM and forest. Ours are TF-IDF of the target's letters.",
    ),
    PaperTable(
        "table2",
        "Table 2: Pearson on validation, by weights",
        ("Token %", "Sentence %"),
        list(_table2_rows()),
        "Ours is RoBERTa's pair, since the paper's figure for 80:20 is that of RoBERTa in its Table 1.",
    ),
    PaperTable(
        "table4",
        "Table 4: Pearson on validation, by hyperparameters",
        ("Row", "Rate", "Epochs", "Length", "Batch", "Stop on", "Delta", "Steps"),
        list(_table4_rows()),
        "The settings are those of RoBERTa's pair. Pearson stands in for mcc, which needs classes.",
    ),
    PaperTable(
        "table5",
        "Table 5: scores on test",
        ("Model", "Measure"),
        [
            PaperRow(("RoBERTa", "Pearson"), _system("roberta"), "0.7772", "test"),
            PaperRow(("BERT", "Pearson"), _system("bert"), "0.7556", "test"),
            PaperRow(("JUST-BLUE", "Pearson"), _BOTH, "0.7886", "test"),
            PaperRow(("JUST-BLUE", "Spearman"), _BOTH, "0.7369", "test", Measure("spearman")),
            PaperRow(("JUST-BLUE", "MAE"), _BOTH, "0.0609", "test", Measure("mae")),
            PaperRow(("JUST-BLUE", "R2"), _BOTH, "0.6172", "test", Measure("r2")),
        ],
        "The paper gives Spearman, MAE and R2 in its text.",
    ),
    PaperTable(
        "base_vs_large",
        "base against large: Pearson",
        ("Backbones", "Split"),
        [
            PaperRow(("base", "validation"), _BOTH, "0.8190"),
            PaperRow(("large", "validation"), _LARGE, None),
            PaperRow(("base", "test"), _BOTH, "0.7886", "test"),
            PaperRow(("large", "test"), _LARGE, None, "test"),
        ],
        "The paper found the large models worse, and gives no figures for them.",
    ),
]
