"""The heads as transformers' multiple-choice, masked and causal language models."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForMultipleChoice

from toeic.heads import CausalHead, FilledHead, MaskHead, PairHead
from toeic.question import BLANK, Question
from wordlab.export.card import render
from wordlab.export.files import copy_model
from wordlab.export.form import Form, with_new_head
from wordlab.models.scoring import score

# Each has several good options, since an error would not show in a probability near 0 or 1.
_QUESTIONS = {
    "The shipment will ___ on Monday.": ("arrive", "leave", "arrival", "be dispatched"),
    "___ it rained, the fair was held indoors.": ("Because", "As", "Since", "Despite"),
    "Ms. Ito's team worked very ___.": ("carefully", "quickly", "conscientiously"),
    'Write "___" on form 27-B.': ("paid", "Paid", "void", "urgent", "received"),
}
# Where tanh, and a LayerNorm whose input is far below its epsilon, are straight lines to float32.
_SMALL = 2.0**-20
_FIRST_TOKEN: dict[str, dict[str, Any]] = {
    "electra": {"summary_type": "first", "summary_use_proj": True, "summary_activation": "gelu"},
    "modernbert": {"classifier_pooling": "cls", "classifier_activation": "gelu"},
}


class HeadForm(Form):
    template: str

    def example(self, location: str) -> str:
        return render("toeic", self.template, location=location, head=self.model)

    def by_example(self, names: Mapping[str, Any]) -> np.ndarray:
        return np.concatenate([names["probabilities"](*question) for question in _QUESTIONS.items()])

    def by_wordlab(self, model: Any) -> np.ndarray:
        questions = [Question(text, *text.partition(BLANK)[::2], own) for text, own in _QUESTIONS.items()]
        # The card's example reads the whole text, so here WordLab must not cut it either.
        limit, model.max_length = model.max_length, model.encoder.max_length
        scores = score(model, questions, bf16=False)
        model.max_length = limit
        return (scores / model.temperature).softmax(dim=1)[~scores.isneginf()].numpy()


class MultipleChoice(HeadForm):
    """Our score s is linear in the first token's state, and transformers has a layer f between the two.

    So one unit of that layer gets s, a second gets -s, and the classifier takes f(s) - f(-s). That is s for
    ReLU and GELU, and 2s for tanh while s is small.
    """

    pipeline = "multiple-choice"

    def write(self, folder: Path) -> None:
        backbone, scorer = self.model.encoder.transformer, self.model.scorer
        settings = backbone.config.to_dict() | _FIRST_TOKEN.get(backbone.config.model_type, {})
        network, (dense, classifier) = with_new_head(
            AutoModelForMultipleChoice, settings, backbone.state_dict()
        )
        shrink, slope = _straight_part(network.config)
        signs = torch.zeros(dense.out_features)
        signs[:2] = torch.tensor([1, -1])
        dense.weight.copy_(signs[:, None] * scorer.weight.data * shrink)  # transformers starts biases at 0
        classifier.weight.copy_(signs / (shrink * slope * self.model.temperature))
        classifier.bias.copy_(scorer.bias.data / self.model.temperature)
        self._save(network, self._tokenizer(), folder)


def _straight_part(config: Any) -> tuple[float, float]:
    """What s is multiplied by, and the slope of f(s) - f(-s) there."""
    if config.model_type == "modernbert":  # GELU, then a LayerNorm
        return _SMALL, config.norm_eps**-0.5
    return (1, 1) if config.model_type in ("distilbert", "electra", "deberta-v2") else (_SMALL, 2)


class Pair(MultipleChoice):
    template = "pair.py.jinja"


class Filled(MultipleChoice):
    template = "filled.py.jinja"


class LanguageModel(HeadForm):
    """It is saved as transformers' own already. The card's example does the head's sums."""

    def write(self, folder: Path) -> None:
        copy_model(self.saved.folder, folder)


class Mask(LanguageModel):
    pipeline, template = "fill-mask", "mask.py.jinja"


class Causal(LanguageModel):
    pipeline, template = "text-generation", "causal.py.jinja"


# By exact class, since a subclass may compute something else.
FORMS: dict[Any, type[HeadForm]] = {PairHead: Pair, FilledHead: Filled, MaskHead: Mask, CausalHead: Causal}
