"""Which examples each batch holds. That is a pure function of the epoch, so resuming is an offset."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import DistributedSampler

Indices = NDArray[np.int64]


def in_batches(indices: Indices, batch_size: int) -> list[Indices]:
    return np.split(indices, range(batch_size, len(indices), batch_size))


def shuffled_batches(examples: int, batch_size: int, seed: int, epoch: int) -> list[Indices]:
    return in_batches(np.random.default_rng([seed, epoch]).permutation(examples), batch_size)


class Shard(NamedTuple):
    """The part of a batch that one rank takes in one pass."""

    indices: Indices
    weight: float = 1.0  # with which the shards' mean losses average to the batch's


class Position(NamedTuple):
    epoch: int = 0
    batch: int = 0  # how many of the epoch's batches are done


class ShardedBatchSampler(DistributedSampler[Shard]):
    """Divides each batch among the ranks, so that every example counts once on any number of them.

    torch's DistributedSampler pads with repeats instead. Lightning leaves a subclass of it in place.
    """

    def __init__(
        self,
        batches: Callable[[int], Sequence[Indices]],
        rank: int = 0,
        num_replicas: int = 1,
        passes: int = 1,
        start: Position = Position(),  # noqa: B008
    ) -> None:
        """`batches` gives an epoch's. With several `passes`, a rank takes its part in that many shards."""
        self.batches, self.passes, self.start = batches, passes, start
        self.rank, self.num_replicas, self.epoch = rank, num_replicas, 0
        self._length = len(batches(0)) * passes

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Shard]:
        # A resumed Trainer starts its workers before it has set the epoch.
        epoch, done = max(self.start, Position(self.epoch))
        count = self.num_replicas * self.passes
        for batch in islice(self.batches(epoch), done, None):
            for own in np.array_split(batch, count)[self.rank * self.passes :][: self.passes]:
                # A rank with nothing to do must still take its step, or the others would wait for it.
                yield Shard(own if len(own) else batch[:1], count * len(own) / len(batch))
