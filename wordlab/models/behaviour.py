"""What a transformer does with tokens. Its config and its class's name do not tell, so it is tried."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from wordlab.errors import WordLabError
from wordlab.models.packing import pack
from wordlab.models.unpacked import run_by_length, run_padded

# Architectures in which tokens meet only in attention, and learn their place only from `position_ids`.
_PACKABLE = {"bert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}
_LEFT_TO_RIGHT = {"gpt2", "llama"}

_LONG, _SHORT = 12, 7
_ROUNDING = 1e-4  # of float32 through a deep model, as a share of the outputs' size


class Behaviour(NamedTuple):
    sees_ahead: bool  # whether a token's output depends on the tokens after it
    width: int  # of the final states
    packs: bool = False
    pads: bool = True


def behaviour_of(transformer: PreTrainedModel) -> Behaviour:
    config = transformer.config
    # The usual models are spared the trial, unless their config may turn them round.
    if not getattr(config, "is_decoder", False) and not hasattr(config, "is_causal"):
        if config.model_type in _PACKABLE:
            return Behaviour(sees_ahead=True, width=config.hidden_size, packs=True)
        if config.model_type in _LEFT_TO_RIGHT:
            return Behaviour(sees_ahead=False, width=config.hidden_size)
    training = transformer.training
    try:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            return _try_out(transformer.eval())
    except Exception as error:  # models of images, sound or tables each fail in their own way
        cause = str(error).strip().partition("\n")[0]
        raise WordLabError(
            f"{transformer.name_or_path} ({config.model_type}) does not run on token ids alone. "
            f"Choose a text model, such as FacebookAI/roberta-base. The cause: {cause}"
        ) from error
    finally:
        transformer.train(training)


def _try_out(transformer: PreTrainedModel) -> Behaviour:
    config = transformer.config.get_text_config()
    # From the middle of the vocabulary, since special tokens lie at its ends.
    size = getattr(config, "vocab_size", 256)
    text, other = np.random.default_rng(0).integers(size // 4, size // 2, (2, _LONG), dtype=np.int32)
    other[:_SHORT] = text[:_SHORT]
    batch = pack([text, other, text[-_SHORT:]])
    batch = batch._replace(read=torch.arange(len(batch.ids)))
    tokens = {"input_ids": batch.ids}

    plain = run_by_length(transformer, batch, tokens)
    if not plain.isfinite().all():
        raise ValueError("its outputs are not finite numbers, so its weights may be damaged")
    change = plain[:_LONG] - plain[_LONG : 2 * _LONG]
    try:
        padded = run_padded(transformer, batch, tokens)
        pads = padded.shape == plain.shape and _is_rounding(padded - plain, plain)
    except Exception:  # its output layer takes its input in some other form
        pads = False
    has_logits = transformer.get_output_embeddings() is not None
    width = getattr(config, "hidden_size", 0) if has_logits else plain.shape[1]
    sees_ahead = not _is_rounding(change[:_SHORT].flatten(), change.flatten())
    return Behaviour(sees_ahead, width, pads=pads)


def _is_rounding(difference: Tensor, values: Tensor) -> bool:
    """Row by row, since one token's outputs can dwarf the others'."""
    return bool((difference.abs().amax(-1) <= _ROUNDING * values.abs().amax(-1)).all())
