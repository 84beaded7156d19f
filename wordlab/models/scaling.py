"""ModernBERT at another scale, with the same outputs. An export needs that, and training must not get it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from wordlab.models.backbone import Backbone


def scale_states(modernbert: Any, factor: float) -> None:
    """Multiply the states between the layers by `factor`, and each LayerNorm's epsilon by its square.

    The norms then give what they gave before. With a power of two, nothing is rounded.
    """
    from torch import nn

    embeddings, layers = modernbert.embeddings, modernbert.layers
    writers = [part.Wo for layer in layers for part in (layer.attn, layer.mlp)]
    for writer in (embeddings.tok_embeddings, embeddings.norm, *writers):
        for weight in writer.parameters():
            weight.data *= factor
    layers[0].attn.Wqkv.weight.data /= factor  # the one reader with no norm before it
    modernbert.config.norm_eps *= factor**2
    for module in modernbert.modules():
        if isinstance(module, nn.LayerNorm):
            module.eps = modernbert.config.norm_eps


@dataclass(frozen=True)
class ScaledBackbone(Backbone):
    """One that was saved after `scale_states`, and loads as it was before."""

    scale: float = 1.0

    def load_model(self, masked_lm: bool = False) -> Any:
        model = super().load_model(masked_lm)
        scale_states(model.base_model, 1 / self.scale)
        return model
