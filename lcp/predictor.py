"""The Python API: `Predictor.load().predict([("A laconic reply.", "laconic")])`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from lcp.item import Item
from lcp.lexical.model import LexicalModel
from lcp.reading import item_from_row, make_item
from wordlab.errors import WordLabError
from wordlab.models.hub import is_hub_id

ItemLike = Item | Mapping[str, Any] | tuple[str, str]


class Estimate(NamedTuple):
    """A prediction and its interval. The ends are None if the model gives no intervals."""

    prediction: float
    low: float | None = None
    high: float | None = None

    def rounded(self) -> "Estimate":
        return Estimate(*(round(value, 4) for value in self if value is not None))


class Scorer(Protocol):
    """One with intervals also has `coverage`, and `estimate` for rows of prediction, low and high."""

    @property
    def name(self) -> str: ...

    def predict(self, items: Sequence[Item]) -> np.ndarray: ...


class Predictor:
    """Scores how hard words and phrases are in their sentences, from 0 (very easy) to 1 (very difficult)."""

    def __init__(self, model: Scorer) -> None:
        self._model = model

    @classmethod
    def load(cls, model: str | Path | None = None) -> "Predictor":
        """From a run's folder, an export's, or a hub id. By default, WordLab's own lexical model."""
        if model is None:
            return cls(LexicalModel.load())
        folder = Path(model).expanduser()
        if not model or not (folder.is_dir() or is_hub_id(model)):
            raise WordLabError(
                f"The model {str(model)!r} is not a folder. Give the folder of a run of "
                "`python -m lcp.train`, an exported model's hub id, or no model for the built-in one."
            )
        from lcp.saved import load_model

        return cls(load_model(folder if folder.is_dir() else model))

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def coverage(self) -> float | None:
        """The share of labels that the intervals are fitted to hold, or None if the model gives none."""
        return getattr(self._model, "coverage", None)

    def predict(self, items: Iterable[ItemLike]) -> list[float]:
        """Score Items, mappings with a file's columns, or (sentence, token) pairs, keeping their order."""
        return [estimate.prediction for estimate in self.estimate(items)]

    def estimate(self, items: Iterable[ItemLike]) -> list[Estimate]:
        """As `predict`, with an interval around each score."""
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
            raise WordLabError("predict takes a list of items. Put a single item in a list.")
        checked = [_as_item(item, number) for number, item in enumerate(items, 1)]
        if not checked:
            return []
        ask = getattr(self._model, "estimate", self._model.predict)
        scores = np.asarray(ask(checked), dtype=float).reshape(len(checked), -1)
        if not np.isfinite(scores).all():
            raise WordLabError(
                f"{self.name} gave scores that are not numbers. Its training probably diverged."
            )
        return [Estimate(*row) for row in scores.clip(0, 1).tolist()]


def _as_item(item: object, number: int) -> Item:
    try:
        match item:
            case Item():
                return item
            case Mapping():
                return item_from_row(item, str(number))
            case (str(sentence), str(token)):
                return make_item(sentence, token, id=str(number))
    except WordLabError as error:
        raise WordLabError(f"Item {number}: {error}") from error
    raise WordLabError(f"Item {number} is not an Item, a mapping or a (sentence, token) pair: {item!r:.80}")
