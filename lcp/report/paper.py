"""The rows of JUST-BLUE's tables (Bani Yaseen et al. 2021): their settings, and the published figures."""

from dataclasses import dataclass
from typing import Any

from lcp.report.variants import PEARSON
from wordlab.report.average import Measure
from wordlab.report.variants import Variant

_BACKBONES = {
    "base": {"bert": "google-bert/bert-base-uncased", "roberta": "FacebookAI/roberta-base"},
    "large": {"bert": "google-bert/bert-large-uncased", "roberta": "FacebookAI/roberta-large"},
}
_COMMON = {"epochs": 3, "max_length": 128, "validate_every": None, "freeze_embeddings": False}
_RECIPES: dict[str, dict[str, Any]] = {
    "bert": _COMMON | {"learning_rate": 2e-5, "batch_size": 32, "held_out": 0.1},
    "roberta": _COMMON | {"learning_rate": 4e-5, "batch_size": 8, "held_out": 0},
}
_TUNED = ("learning_rate", "epochs", "max_length", "batch_size", "monitor", "min_delta", "validate_every")
_TABLE4 = [
    (4e-5, 1, 128, 8, "pearson", 0, 2000, "0.796245"),
    (5e-5, 1, 64, 16, "loss", 0.01, 1000, "0.799285"),
    (4e-5, 2, 128, 16, "pearson", 0.01, 2000, "0.80589"),
    (4e-5, 3, 128, 8, "loss", 0, 2000, "0.819013"),
    (4e-5, 3, 64, 8, "pearson", 0.01, 2000, "0.827414"),
    (5e-5, 3, 32, 16, "loss", 0.02, 1000, "0.784574"),
    (4e-5, 5, 128, 16, "pearson", 0, 2000, "0.815554"),
    (3e-5, 5, 64, 8, "loss", 0, 500, "0.818949"),
    (4e-5, 4, 128, 8, "pearson", 0.01, 1000, "0.827172"),
    (3e-5, 4, 64, 16, "loss", 0.02, 2000, "0.82385"),
]


@dataclass(frozen=True)
class PaperRow:
    cells: tuple[str, ...]
    settings: dict[str, Any]  # by path
    published: str | None
    split: str = "validation"
    measure: Measure = PEARSON

    def fits(self, variant: Variant) -> bool:
        weights = {path for path in variant.flat if path.startswith("groups.")}
        return (
            variant.has(self.settings | {"data.name": "complex_single"})
            and weights <= self.settings.keys()
            and not any(path.endswith(".source") for path in variant.flat)  # which only a user's class has
        )


@dataclass(frozen=True)
class PaperTable:
    experiment: str
    title: str
    header: tuple[str, ...]
    rows: list[PaperRow]
    note: str


def _system(*groups: str, size: str = "base", token: float = 0.8, **roberta: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for group in groups:
        recipe = _RECIPES[group] | (roberta if group == "roberta" else {})
        for text, weight in (("token", token), ("sentence", round(1 - token, 12))):
            member = f"members.{group}_{text}"
            settings |= {
                f"groups.{group}.{group}_{text}": weight,
                f"{member}.input": text,
                f"{member}.backbone.name": _BACKBONES[size][group],
                **{f"{member}.train.{key}": value for key, value in recipe.items()},
            }
    return settings


_BOTH = _system("bert", "roberta")
_LARGE = _system("bert", "roberta", size="large")

TABLES = [
    PaperTable(
        "table1",
        "Table 1: Pearson on validation",
        ("Model",),
        [
            PaperRow(("SVM",), {"member.class": "SvmMember"}, "0.3472"),
            PaperRow(("Random forest",), {"member.class": "ForestMember"}, "0.4503"),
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
        [
            PaperRow((str(token), str(100 - token)), _system("roberta", token=token / 100), published)
            for token, published in [(90, "0.8258"), (80, "0.8268"), (70, "0.8252")]
        ],
        "Ours is RoBERTa's pair, since the paper's figure for 80:20 is that of RoBERTa in its Table 1.",
    ),
    PaperTable(
        "table4",
        "Table 4: Pearson on validation, by hyperparameters",
        ("Row", "Rate", "Epochs", "Length", "Batch", "Stop on", "Delta", "Steps"),
        [
            PaperRow(
                tuple(map(str, [number, *values])),
                _system("bert", "roberta", **dict(zip(_TUNED, values, strict=True))),  # type: ignore[arg-type]
                published,
            )
            for number, (*values, published) in enumerate(_TABLE4, 1)
        ],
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
