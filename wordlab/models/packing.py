"""Batches with no padding: every sequence's tokens in one row.

Only attention needs to know where a sequence ends, and it works on a grid. The linear layers, which do nearly
all the work, see real tokens alone, so a random batch costs no more than one sorted by length.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from wordlab.models.dropout import dropout as quick_dropout
from wordlab.models.tokenizer import Tokens

PACKED_ATTENTION = "wordlab_packed"

# Wider rows are filled better, but attention over them costs more. Sentences fill these to about 97%.
_ROW_WIDTH = 128
_ROWS_STEP = 2
# In a wider grid, attention over the padding costs a CPU more than a call for each sequence does.
_WIDEST_CPU_GRID = 64
# Without cuDNN's attention, which plans anew for every shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Packed(NamedTuple):
    ids: Tensor  # [tokens]
    segments: Tensor  # [tokens]: 1 in the second text of a pair
    positions: Tensor  # [tokens]: from 0 in each sequence
    owners: Tensor  # [rows, width]: the sequence in each cell of the grid, or -1
    cells: Tensor | None  # [tokens]: each token's place in the flattened grid; None if it is its own
    read: Tensor  # the tokens whose final states are wanted

    def to_grid(self, values: Tensor) -> Tensor:
        """[tokens, ...] to [rows, width, ...], padded with zeros."""
        if self.cells is not None:
            values = values.new_zeros(self.owners.numel(), *values.shape[1:]).index_copy_(
                0, self.cells, values
            )
        return values.unflatten(0, self.owners.shape)

    def from_grid(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1) if self.cells is None else grid.flatten(0, 1).index_select(0, self.cells)


def pack(
    sequences: Sequence[Tokens],
    read: Sequence[tuple[int, int]] | None = None,
    second_text_at: Sequence[int] | None = None,
) -> Packed:
    """`read` lists (sequence, position) pairs, and is each sequence's first token by default."""
    lengths = np.array([len(sequence) for sequence in sequences])
    starts = lengths.cumsum() - lengths
    rows = np.arange(len(sequences))
    owners = np.repeat(rows, lengths)
    positions = np.arange(len(owners)) - starts[owners]
    segments = positions >= np.asarray(lengths if second_text_at is None else second_text_at)[owners]
    if read is not None:
        read_sequences, offsets = np.array(read).T
        starts = starts[read_sequences] + offsets
    return Packed(
        ids=torch.from_numpy(np.concatenate(sequences).astype(np.int64)),
        segments=torch.from_numpy(segments.astype(np.int64)),
        positions=torch.from_numpy(positions),
        owners=torch.from_numpy(np.where(np.arange(lengths.max()) < lengths[:, None], rows[:, None], -1)),
        cells=torch.from_numpy(owners * lengths.max() + positions),
        read=torch.from_numpy(starts),
    )


def in_full_rows(packed: Packed) -> Packed:
    """The same batch with several sequences to a row, and the few empty cells kept as tokens.

    For a GPU: nothing is copied around attention, and the shapes are few enough to replay as CUDA graphs.
    """
    lengths = (packed.owners.numpy() >= 0).sum(axis=1)
    width = -(-int(lengths.max()) // _ROW_WIDTH) * _ROW_WIDTH
    room, starts = np.full(len(lengths), width), np.empty_like(lengths)
    for sequence in np.argsort(-lengths, kind="stable"):  # first fit, longest first
        row = (room >= lengths[sequence]).argmax()
        starts[sequence] = (row + 1) * width - room[row]
        room[row] -= lengths[sequence]
    rows = -(-int((room < width).sum()) // _ROWS_STEP) * _ROWS_STEP
    owners = np.repeat(np.arange(len(lengths)), lengths)
    cells = starts[owners] + packed.positions.numpy()

    def spread(values: Any, empty: int = 0) -> Tensor:
        grid = np.full(rows * width, empty)
        grid[cells] = values
        return torch.from_numpy(grid)

    tokens = (spread(values.numpy()) for values in (packed.ids, packed.segments, packed.positions))
    read = torch.from_numpy(cells[packed.read.numpy()])
    return Packed(*tokens, spread(owners, -1).view(rows, width), None, read)  # type: ignore[call-arg]


def _packed_attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    packed: Packed,
    scaling: float,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """transformers' attention interface: [1, heads, tokens, width] in, [1, tokens, heads, width] out."""
    attend = partial(_attend, scaling=scaling, dropout=dropout, sliding_window=sliding_window)
    if _is_better_without_grid(packed):
        lengths = (packed.owners >= 0).sum(dim=1).tolist()
        sequences = map(attend, *(part.split(lengths, dim=2) for part in (query, key, value)))
        return torch.cat([mixed.transpose(1, 2) for mixed in sequences], dim=1), None
    query, key, value = (
        packed.to_grid(part.squeeze(0).transpose(0, 1)).transpose(1, 2) for part in (query, key, value)
    )
    mixed = attend(query, key, value, packed.owners[:, None, :, None] == packed.owners[:, None, None, :])
    return packed.from_grid(mixed.transpose(1, 2)).unsqueeze(0), None


def _is_better_without_grid(packed: Packed) -> bool:
    # Compiled code would be made anew for each batch's lengths.
    can_loop = packed.ids.is_cpu and packed.cells is not None and not torch.compiler.is_compiling()
    return can_loop and packed.owners.shape[1] > _WIDEST_CPU_GRID


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    visible: Tensor | None = None,
    *,
    scaling: float,
    dropout: float,
    sliding_window: int | None,
) -> Tensor:
    """On [rows, heads, tokens, width]."""
    if sliding_window is not None:
        places = torch.arange(query.shape[2], device=query.device)
        near = (places[:, None] - places).abs() < sliding_window
        visible = near if visible is None else visible & near
    if dropout and query.is_cpu:  # no fused kernel has dropout there
        scores = (query @ key.mT).mul_(scaling)
        if visible is not None:
            scores.masked_fill_(~visible, -torch.inf)
        return quick_dropout(scores.softmax(-1), dropout) @ value
    with sdpa_kernel(_KERNELS):
        return scaled_dot_product_attention(query, key, value, visible, dropout_p=dropout, scale=scaling)


AttentionInterface.register(PACKED_ATTENTION, _packed_attention)
