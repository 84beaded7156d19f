"""Backbones whose classifier in transformers has no tanh, as the same network in a family that has one."""

import re
from typing import Any

import torch

Named = dict[str, Any]  # a config's settings, or a model's weights

_DISTILBERT_SETTINGS = {
    "dim": "hidden_size",
    "hidden_dim": "intermediate_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
    "dropout": "hidden_dropout_prob",
    "attention_dropout": "attention_probs_dropout_prob",
}
_DISTILBERT_WEIGHTS = {
    "transformer": "encoder",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_MODERNBERT_HEAD = {"classifier_pooling": "cls", "classifier_activation": "tanh", "classifier_bias": True}


def with_tanh_head(settings: Named, weights: Named) -> tuple[Named, Named]:
    match settings["model_type"]:
        case "distilbert":  # BERT with no segments
            settings = {_DISTILBERT_SETTINGS.get(name, name): value for name, value in settings.items()}
            segments = {"embeddings.token_type_embeddings.weight": torch.zeros(1, settings["hidden_size"])}
            as_bert = {"model_type": "bert", "type_vocab_size": 1}
            return settings | as_bert, _renamed(weights, _DISTILBERT_WEIGHTS) | segments
        case "electra" if settings["embedding_size"] == settings["hidden_size"]:
            return settings | {"model_type": "bert"}, weights
        case "electra":  # a small one widens its embeddings, as RemBERT does
            as_rembert = {"model_type": "rembert", "input_embedding_size": settings["embedding_size"]}
            widening = {"embeddings_project": "encoder.embedding_hidden_mapping_in"}
            return settings | as_rembert, _renamed(weights, widening)
        case "modernbert":
            return settings | _MODERNBERT_HEAD, weights
    return settings, weights


def _renamed(weights: Named, parts: dict[str, str]) -> Named:
    pattern = re.compile("|".join(map(re.escape, parts)))
    return {pattern.sub(lambda part: parts[part[0]], name): weight for name, weight in weights.items()}
