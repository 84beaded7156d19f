"""A WordLab model as one of transformers' own, kept only if the two predict the same.

The folder also holds WordLab's description and head, so both libraries read one copy of the backbone.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from torch import nn
from transformers import AutoConfig, AutoTokenizer

from wordlab.core.atomic import remove
from wordlab.export.files import copy_model
from wordlab.models.saving import SavedModel, save_head

TOLERANCE = 1e-3


@dataclass(frozen=True)
class Outcome:
    """How far transformers' predictions are from WordLab's, or else why it cannot load the model."""

    difference: float = 0.0
    obstacle: str | None = None

    def __str__(self) -> str:
        if self.obstacle:
            return f"This is a self-contained WordLab model, which needs WordLab to run: {self.obstacle}."
        return (
            "transformers loads this model without WordLab. On the built-in examples, in float32, "
            f"its predictions differ from WordLab's by at most {self.difference:.1e}."
        )


class Form(ABC):
    """One kind of model's way into transformers."""

    pipeline: ClassVar[str]  # the Hub's name for the task

    def __init__(self, saved: SavedModel) -> None:
        self.saved = saved
        self.model: Any = saved.load().eval()

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Save it for both libraries."""

    @abstractmethod
    def example(self, location: str) -> str:
        """The card's Python code, for the model at `location`."""

    @abstractmethod
    def by_example(self, names: Mapping[str, Any]) -> np.ndarray:
        """Predictions for the built-in examples, from what the card's code defines."""

    @abstractmethod
    def by_wordlab(self, model: Any) -> np.ndarray:
        """The same predictions, from a WordLab model."""

    def export(self, folder: Path) -> Outcome:
        """Write the transformers form or, if that is not faithful, a copy of the saved model."""
        expected = self.by_wordlab(self.model)
        try:
            self.write(folder)
            names: dict[str, Any] = {"print": lambda *_: None}
            exec(self.example(str(folder)), names)  # so that what is checked is what the card shows
            found = [self.by_example(names), self.by_wordlab(SavedModel(folder).load())]
            difference = float(np.abs(np.array(found) - expected).max())
            if difference <= TOLERANCE:
                return Outcome(difference)
            obstacle = f"as a transformers model, its predictions differed by {difference:.1e}"
        except (ValueError, TypeError, LookupError, RuntimeError):  # each family fails in its own way
            obstacle = "transformers has no class that computes this head on this family of backbones"
        remove(folder)
        copy_model(self.saved.folder, folder)
        return Outcome(obstacle=obstacle)

    def _save(self, network: Any, tokenizer: Any, folder: Path, scale: float | None = None) -> None:
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        save_head(self.model, folder, scale)

    def _tokenizer(self, **options: Any) -> Any:
        """One that reads text as the model's head does."""
        has_segments = getattr(self.model.encoder.transformer.config, "type_vocab_size", 0) > 1
        return AutoTokenizer.from_pretrained(
            self.saved.folder,
            trust_remote_code=False,
            model_max_length=self.model.max_length,
            model_input_names=["input_ids", *["token_type_ids"] * has_segments, "attention_mask"],
            split_special_tokens=True,
            padding_side="right",
            truncation_side="right",
            **options,
        )


def with_new_head(
    loader: Any, settings: Mapping[str, Any], weights: Mapping[str, Any]
) -> tuple[Any, list[nn.Linear]]:
    """One of transformers' models around a backbone's `weights`, and the linear layers that it adds."""
    network = loader.from_config(AutoConfig.for_model(**settings)).requires_grad_(False)
    network.base_model.load_state_dict(weights, strict=False)
    trained = {module for name, module in network.base_model.named_modules() if f"{name}.weight" in weights}
    added = [part for part in network.modules() if isinstance(part, nn.Linear) and part not in trained]
    return network, added
