"""JUST-BLUE's network as transformers' sequence classifier, with one output."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers.pre_tokenizers import ByteLevel
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from lcp.export.families import with_tanh_head
from lcp.reading import make_item
from wordlab.export.card import render
from wordlab.export.form import Form, with_new_head
from wordlab.models.scaling import scale_states
from wordlab.models.scoring import score

ITEMS = [
    make_item("We walked back to the house.", "house"),
    make_item("The council lacked a quorum, so the vote was put off.", "quorum"),
    make_item("Enzymes speed up a chemical reaction.", "chemical reaction"),
    make_item("Ms. Ito's reply (No. 27) was laconic.", "laconic"),
    make_item("It went on and on. " * 30 + "Nobody listened.", "Nobody"),
]
_REGRESSION = {"id2label": {0: "complexity"}, "label2id": {"complexity": 0}, "problem_type": "regression"}
# It takes ModernBERT's epsilon from 1e-5 to 2e5, beside which the variance of tanh's outputs is nothing.
_SCALE = 2.0**17


class Classifier(Form):
    pipeline = "text-classification"

    def write(self, folder: Path) -> None:
        backbone = self.model.encoder.transformer
        settings, weights = with_tanh_head(backbone.config.to_dict(), backbone.state_dict())
        network, (dense, output) = with_new_head(
            AutoModelForSequenceClassification, settings | _REGRESSION, weights
        )
        dense.load_state_dict(self.model.dense.state_dict())
        output.load_state_dict(self.model.output.state_dict())
        if has_norm := network.config.model_type == "modernbert":
            _cancel_norm(network)
        self._save(network, self._spacing_tokenizer(), folder, _SCALE if has_norm else None)

    def example(self, location: str) -> str:
        return render("lcp", "member.py.jinja", location=location, input=self.model.input)

    def by_example(self, names: Mapping[str, Any]) -> np.ndarray:
        return np.array([names["complexity"](item.sentence, item.token) for item in ITEMS])

    def by_wordlab(self, model: Any) -> np.ndarray:
        return score(model, ITEMS, bf16=False)[:, 0].clamp(0, 1).numpy()

    def _spacing_tokenizer(self) -> Any:
        """It puts a space before the text, as `TextRegressor.encode` does."""
        tokenizer = self._tokenizer(add_prefix_space=True)
        # A tokenizer with no class of its own ignores that option.
        if isinstance(splitter := tokenizer.backend_tokenizer.pre_tokenizer, ByteLevel):
            splitter.add_prefix_space = True
        return tokenizer


def _cancel_norm(network: Any) -> None:
    """ModernBERT's head has a LayerNorm after its tanh, and shares its epsilon with the backbone.

    With a huge epsilon, the norm divides by a constant. It also takes away the units' mean, which the output
    ignores if its weights add up to 0. Since tanh is odd, any unit's sign can be turned to bring that about.
    """
    scale_states(network.base_model, _SCALE)
    network.head.norm.weight.fill_(network.config.norm_eps**0.5)
    signs = _balancing_signs(network.classifier.weight[0])
    network.head.dense.weight *= signs[:, None]
    network.head.dense.bias *= signs
    network.classifier.weight *= signs


def _balancing_signs(values: Tensor) -> Tensor:
    """From the largest value to the smallest, each takes the sign that brings the sum nearer to 0."""
    signs, total = torch.ones_like(values), 0.0
    for place in values.abs().argsort(descending=True):
        if total * values[place] > 0:
            signs[place] = -1
        total += float(signs[place] * values[place])
    return signs
