"""A split's records, tokenised for one model, and the batches that a LightningModule gets of them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning_utilities.core.apply_func import apply_to_collection
from torch import Tensor
from torch.utils.data import Dataset

from wordlab.models.examples import Examples
from wordlab.models.packing import Packed, in_full_rows
from wordlab.models.text_model import Scorer
from wordlab.training.sampler import Indices, Shard


class Batch(NamedTuple):
    inputs: Any  # for the module's `forward`
    targets: Tensor
    indices: Tensor  # each example's place in its split
    rows: Tensor  # each example's row among the outputs, since equal inputs are scored once
    weight: float  # of its mean loss; 0 if it only keeps this rank in step with the others
    split: str


@dataclass(frozen=True)
class TokenDataset(Dataset[Batch]):
    """It is indexed by whole shards, which are collated in one go."""

    model: Scorer[Any]
    examples: Examples
    targets: Tensor
    split: str = ""
    scored_as: Indices | None = None  # for each example, the first one that equals it
    full_rows: bool = False

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, shard: Shard) -> Batch:
        distinct, rows = shard.indices, np.arange(len(shard.indices))
        if self.scored_as is not None:
            distinct, rows = np.unique(self.scored_as[shard.indices], return_inverse=True)
        inputs = self.model.collate([self.examples[index] for index in distinct])
        if self.full_rows:
            inputs = apply_to_collection(inputs, Packed, in_full_rows)
        indices = torch.from_numpy(shard.indices)
        return Batch(inputs, self.targets[indices], indices, torch.from_numpy(rows), shard.weight, self.split)
