"""A model's outputs for many examples. A Trainer takes the same batches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from lightning_utilities.core.apply_func import apply_to_collection
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from wordlab.core import ranks
from wordlab.models.examples import Examples
from wordlab.models.hardware import has_native_bf16
from wordlab.models.text_model import Example, Scorer

# Tokens in a batch: enough to fill the device, and on a CPU few enough for the activations to stay in cache.
_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}


class ScoringPlan:
    """Batches of similar length that hold each distinct example once. They do not depend on the ranks."""

    def __init__(
        self, model: Scorer[Any], examples: Examples, device: torch.device, alone: bool = False
    ) -> None:
        self._alone = alone
        first_seen: dict[tuple[bytes, ...], int] = {}
        keys = (_content(examples[index]) for index in range(len(examples)))
        self.scored_as = np.array([first_seen.setdefault(key, index) for index, key in enumerate(keys)])
        shapes = {index: model.shape(examples[index]) for index in first_seen.values()}
        self.batches: list[list[int]] = []
        room = 0
        for index in sorted(shapes, key=lambda index: -shapes[index][0]):
            length, count = shapes[index]
            if room <= 0:
                self.batches.append([])
                room = _BATCH_TOKENS.get(device.type, _BATCH_TOKENS["cpu"])
            self.batches[-1].append(index)
            room -= max(1, length * count)

    def with_repeats(self) -> list[NDArray[np.int64]]:
        """The batches, each also with the examples that equal its own."""
        batch_of = np.empty(len(self.scored_as), dtype=np.int64)
        for number, batch in enumerate(self.batches):
            batch_of[batch] = number
        numbers = batch_of[self.scored_as]
        return np.split(numbers.argsort(kind="stable"), np.bincount(numbers).cumsum()[:-1])

    @property
    def own_batches(self) -> list[list[int]]:
        return self.batches if self._alone else self.batches[ranks.rank() :: ranks.count()]

    def assemble(self, own_outputs: Iterable[Tensor]) -> Tensor:
        """Every example's output in order, on every rank, from each rank's outputs for its own batches."""
        own = [
            (batch, output.float().cpu()) for batch, output in zip(self.own_batches, own_outputs, strict=True)
        ]
        everyones = [own] if self._alone else ranks.gather(own)
        batches, outputs = zip(*(pair for pairs in everyones for pair in pairs), strict=True)
        row_of = np.empty(len(self.scored_as), dtype=np.int64)
        scored = np.concatenate(batches)
        row_of[scored] = np.arange(len(scored))
        return torch.cat(outputs)[row_of[self.scored_as]]


def score(
    model: Scorer[Any], records: Sequence[Any], bf16: bool | None = None, alone: bool = False
) -> Tensor:
    """The outputs for one or more records, on the model's device. By default, in bf16 if that is native.

    A job's ranks share the work, and so must all call this, unless one does it `alone`.
    """
    examples, device = Examples.encode(model, records), next(model.parameters()).device
    plan = ScoringPlan(model, examples, device, alone)
    outputs = []
    shown = tqdm(
        plan.own_batches, desc="scoring", unit=" batches", delay=2, leave=False, disable=ranks.rank() > 0
    )
    enabled = has_native_bf16(device) if bf16 is None else bf16
    # Unlike inference_mode, no_grad lets autocast convert each weight once rather than for each batch.
    with evaluating(model), torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=enabled):
        for indices in shown:
            batch = model.collate([examples[index] for index in indices])
            outputs.append(model(apply_to_collection(batch, Tensor, Tensor.to, device, non_blocking=True)))
    return plan.assemble(outputs)


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Left in evaluation mode, a model would later be trained without dropout."""
    training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(training)


def _content(example: Example) -> tuple[bytes, ...]:
    return example.features.tobytes(), *(piece.tobytes() for piece in example)
