"""Two ways to run a batch through a transformer that cannot take it packed. Both give its `read` tokens."""

from contextlib import ExitStack

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from wordlab.models.packing import Packed


def run_padded(transformer: PreTrainedModel, batch: Packed, tokens: dict[str, Tensor]) -> Tensor:
    """In one pass. Only for a transformer whose attention mask hides the padding."""
    dropped = False

    def keep_read_states(module: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        nonlocal dropped
        dropped = True
        return batch.from_grid(inputs[0])[None, batch.read], *inputs[1:]

    grids = {name: batch.to_grid(values) for name, values in tokens.items()}
    with ExitStack() as scope:
        # Unread tokens never reach the vocabulary, and whatever scales or caps the logits still runs.
        if (vocabulary := transformer.get_output_embeddings()) is not None:
            scope.enter_context(vocabulary.register_forward_pre_hook(keep_read_states))
        outputs = transformer(**grids, attention_mask=(batch.owners >= 0).long())[0]
    return outputs[0] if dropped else batch.from_grid(outputs)[batch.read]


def run_by_length(transformer: PreTrainedModel, batch: Packed, tokens: dict[str, Tensor]) -> Tensor:
    """A pass for each length, with no padding and no hooks: it is the plain computation for any model."""
    lengths = (batch.owners >= 0).sum(dim=1)
    lengths = lengths.repeat_interleave(lengths)  # of each token's sequence
    outputs, places = [], []
    for length in lengths.unique().tolist():
        chosen = lengths == length
        grids = {name: values[chosen].view(-1, length) for name, values in tokens.items()}
        output = transformer(**grids, attention_mask=torch.ones_like(grids["input_ids"]))[0]
        if output.shape[:2] != grids["input_ids"].shape:
            raise ValueError("it does not give one output for each token")
        places.append(chosen[batch.read].nonzero()[:, 0])
        outputs.append(output.flatten(0, 1)[chosen.cumsum(0)[batch.read[places[-1]]] - 1])
    return torch.cat(outputs)[torch.cat(places).argsort()]
