"""The one forward path of every backbone."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel

from wordlab.errors import WordLabError
from wordlab.models.behaviour import behaviour_of
from wordlab.models.dropout import quicken_dropout
from wordlab.models.packing import PACKED_ATTENTION, Packed
from wordlab.models.unpacked import run_by_length, run_padded

_POSITION_LIMITS = ("max_position_embeddings", "max_seq_len", "max_target_positions")
_UNLIMITED = 2**20  # for a model with no table of positions, such as BLOOM or Mamba


class Encoder(nn.Module):
    """Gives the final states at a batch's `read` tokens or, for a language model, its logits there."""

    def __init__(self, transformer: PreTrainedModel) -> None:
        super().__init__()
        self.transformer = transformer
        quicken_dropout(transformer)
        config = transformer.config.get_text_config()
        self.sees_ahead, self.width, self.packs, self._pads = behaviour_of(transformer)
        if self.packs:
            transformer.set_attn_implementation(PACKED_ATTENTION)
        # RoBERTa and its kin count positions from just past the padding id.
        embeddings = getattr(transformer.base_model, "embeddings", None)
        padding_id = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        self._first_position = 0 if padding_id is None else padding_id + 1
        limits = (getattr(config, name, None) or 0 for name in _POSITION_LIMITS)
        self.max_length: int = next((n for n in limits if n > 0), _UNLIMITED) - self._first_position
        self._has_segments = getattr(config, "type_vocab_size", 0) > 1
        self.recomputes = self._compiled = False

    @property
    def layers(self) -> nn.ModuleList:
        return next(part for part in self.transformer.base_model.modules() if isinstance(part, nn.ModuleList))

    def recompute_activations(self) -> None:
        """Gradient checkpointing: keep only each layer's input for the backward pass."""
        for layer in self.layers:
            layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)
        self.recomputes = True

    def compile_layers(self, cuda_graphs: bool) -> None:
        """For training. The layers share one compiled program, so a large model is ready in seconds."""
        for layer in self.layers[:-1]:  # the last one drops unread tokens, whose number varies
            layer.compile(dynamic=True, mode="reduce-overhead" if cuda_graphs else None)
        self._compiled = True

    def train_only_top(self, count: int) -> None:
        """Freeze all below the last `count` layers, where the backward pass then stops."""
        if count not in range(1, len(self.layers) + 1):
            raise WordLabError(f"trained_layers must be from 1 to {len(self.layers)}, not {count}.")
        embeddings = getattr(
            self.transformer.base_model, "embeddings", self.transformer.get_input_embeddings()
        )
        for part in (embeddings, *self.layers[:-count]):
            part.requires_grad_(False)

    def take_pooler(self) -> nn.Module | None:
        """Detach the pretrained pooler, if there is one: a head either uses it or must not train it."""
        pooler = getattr(self.transformer.base_model, "pooler", None)
        if pooler is not None:
            # Some families call their pooler without looking whether they have one.
            self.transformer.base_model.register_module("pooler", None if self.packs else nn.Identity())
        return pooler

    def forward(self, batch: Packed) -> Tensor:
        tokens = {"input_ids": batch.ids} | ({"token_type_ids": batch.segments} if self._has_segments else {})
        with ExitStack() as scope:
            if self._compiled:
                torch.compiler.cudagraph_mark_step_begin()
                scope.enter_context(torch.compiler.set_stance("default" if self.training else "force_eager"))
            if self.packs:
                return self._run_packed(batch, tokens)
            return (run_padded if self._pads else run_by_length)(self.transformer, batch, tokens)

    def _run_packed(self, batch: Packed, tokens: dict[str, Tensor]) -> Tensor:
        def keep_read_states(module: nn.Module, inputs: Any, output: Any) -> Any:
            output.last_hidden_state = output.last_hidden_state[:, batch.read]
            return output

        def keep_read_inputs(module: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple(states[:, batch.read] for states in inputs)

        # Tokens that nobody reads are dropped as early as they can be, and never reach the vocabulary.
        if (last_mixer := self._after_last_attention()) is not None:
            hook = last_mixer.register_forward_pre_hook(keep_read_inputs)
        else:
            hook = self.transformer.base_model.register_forward_hook(keep_read_states)
        tokens = tokens | {"position_ids": batch.positions + self._first_position}
        with hook:
            row = {name: values[None] for name, values in tokens.items()}
            return self.transformer(**row, packed=batch)[0][0]

    def _after_last_attention(self) -> nn.Module | None:
        """In BERT's family, the module from which on each token is on its own."""
        # Checkpointing runs the layer again in the backward pass, when the hook is gone.
        if self.training and self.recomputes:
            return None
        return getattr(getattr(self.layers[-1], "attention", None), "output", None)
