"""The base of both tasks' data modules: a subclass reads the splits, and this turns them into batches."""

import inspect
import json
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Generic

import numpy as np
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from wordlab.core.checks import Count, Whole, check_settings
from wordlab.errors import WordLabError
from wordlab.models.scoring import ScoringPlan
from wordlab.models.text_model import Record
from wordlab.training.dataset import TokenDataset
from wordlab.training.module import ScoringModule
from wordlab.training.sampler import Indices, Position, ShardedBatchSampler, in_batches, shuffled_batches
from wordlab.training.splits import Splits

Loader = DataLoader[Any]


class TaskDataModule(LightningDataModule, ABC, Generic[Record]):
    """Its loaders tokenise for the Trainer's module. Called outside a Trainer, they give lists of records."""

    passes = 1  # that a rank takes over its part of a batch; the Trainer must accumulate as many
    cache_key: Any = None  # if there is one, it determines the training records, whose tokens are cached

    def __init__(self, batch_size: Count = 32, num_workers: Whole = 0, seed: Whole | None = None) -> None:
        """`batch_size` is over all devices. `seed` orders the batches, and is `seed_everything`'s or 0."""
        super().__init__()
        check_settings(TaskDataModule, locals())
        self.batch_size, self.num_workers, self.given_seed = batch_size, num_workers, seed
        self._start = Position()

    def remember(self, kind: type, arguments: dict[str, Any]) -> None:
        """Check the arguments of `kind`, and keep them as plain values for `load_from_checkpoint`."""
        check_settings(kind, arguments)
        own = {name: arguments[name] for name in inspect.signature(kind).parameters}
        self.save_hyperparameters(json.loads(json.dumps(own, default=str)))

    @property
    def seed(self) -> int:
        # Read late: DDP's ranks inherit it, though the first may have built this before it was set.
        return int(os.environ.get("PL_GLOBAL_SEED", 0)) if self.given_seed is None else self.given_seed

    @abstractmethod
    def read(self) -> Splits[Record]: ...

    @cached_property
    def splits(self) -> Splits[Record]:
        splits = self.read()
        for name, records in splits.evaluated.items():
            if not records:
                raise WordLabError(f"The {name} data has no rows.")
        return splits

    def training_hashes(self) -> set[str]:
        """What a model keeps of its training records, so that a later run is not tested on them."""
        return set()

    def setup(self, stage: str) -> None:
        _ = self.splits
        self._start = Position()

    def train_dataloader(self) -> Loader:
        records = self.splits.train
        if not records:
            raise WordLabError("Nothing is left to train on.")
        if not (module := self._module):
            return DataLoader(records, batch_size=self.batch_size, shuffle=True, collate_fn=list)  # type: ignore[arg-type]
        dataset = module.dataset(records, self.cache_key)
        dataset = replace(dataset, split="train", full_rows=self._on_gpu and module.model.encoder.packs)
        batches = partial(shuffled_batches, len(records), self.batch_size, self.seed)
        return self._loader(dataset, batches, passes=self.passes, start=self._start)

    def val_dataloader(self) -> Loader:
        return self._by_length("val", self.splits.validation)

    def test_dataloader(self) -> Loader | list[Loader]:
        return self._for_each_test(self._by_length)

    def predict_dataloader(self) -> Loader | list[Loader]:
        return self._for_each_test(self._in_order)

    def state_dict(self) -> dict[str, Any]:
        """Lightning would start a resumed epoch from its first batch again."""
        assert self.trainer is not None
        loop: Any = self.trainer.fit_loop
        started, done = loop.epoch_progress.current.started, loop.epoch_loop.batch_progress.current.processed
        if started == self.trainer.current_epoch or done >= self.trainer.num_training_batches:
            return Position(started)._asdict()
        return Position(self.trainer.current_epoch, done // self.passes)._asdict()

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if self.trainer and self.trainer.state.fn == "fit":
            self._start = Position(**state_dict)
            warnings.filterwarnings("ignore", "You're resuming from a checkpoint that ended before the epoch")

    @property
    def _module(self) -> Any:
        # Lightning leaves its last Trainer here, whose module may not be the one that a loader is meant for.
        module = self.trainer and self.trainer.state.status == "running" and self.trainer.lightning_module
        return module if isinstance(module, ScoringModule) else None

    @property
    def _on_gpu(self) -> bool:
        return self._module.trainer.strategy.root_device.type == "cuda"

    def _for_each_test(self, loader: Callable[[str, Sequence[Record]], Loader]) -> Loader | list[Loader]:
        loaders = [loader(name, records) for name, records in self.splits.tests.items()]
        if not loaders:
            raise WordLabError("This data has no test part. Give `test`, or one file to split as `path`.")
        return loaders if len(loaders) > 1 else loaders[0]

    def _by_length(self, split: str, records: Sequence[Record]) -> Loader:
        """With no gradients, batches can be as large as the device likes, and of similar lengths."""
        if not (module := self._module):
            return self._in_order(split, records)
        dataset = module.dataset(records)
        plan = ScoringPlan(module.model, dataset.examples, module.trainer.strategy.root_device)
        batches = plan.with_repeats()
        return self._loader(
            replace(dataset, split=split, scored_as=plan.scored_as), partial(_in_every_epoch, batches)
        )

    def _in_order(self, split: str, records: Sequence[Record]) -> Loader:
        if not (module := self._module):
            return DataLoader(records, batch_size=self.batch_size, collate_fn=list)  # type: ignore[arg-type]
        batches = in_batches(np.arange(len(records)), self.batch_size)
        return self._loader(replace(module.dataset(records), split=split), partial(_in_every_epoch, batches))

    def _loader(
        self, dataset: TokenDataset, batches: Callable[[int], Sequence[Indices]], **options: Any
    ) -> Loader:
        trainer = self._module.trainer
        sampler = ShardedBatchSampler(batches, trainer.global_rank, trainer.world_size, **options)
        if trainer.overfit_batches:  # Lightning would swap the sampler for one of single indices
            return DataLoader(list(sampler), batch_size=None, collate_fn=dataset.__getitem__)  # type: ignore[arg-type]
        return DataLoader(
            dataset,
            sampler=sampler,
            batch_size=None,
            collate_fn=_as_it_is,
            num_workers=self.num_workers,
            multiprocessing_context="fork" if self.num_workers else None,  # or each would copy the model
            pin_memory=self._on_gpu,
        )


class Subset(TaskDataModule[Record]):
    """Some of another data module's records."""

    def __init__(self, whole: TaskDataModule[Record], splits: Splits[Record]) -> None:
        super().__init__(whole.batch_size, whole.num_workers, whole.given_seed)
        self.whole, self._given = whole, splits

    def read(self) -> Splits[Record]:
        return self._given

    def training_hashes(self) -> set[str]:
        return self.whole.training_hashes()


# Not lambdas, since `ddp_spawn` pickles a data module with its last Trainer's loaders.
def _in_every_epoch(batches: Sequence[Indices], epoch: int) -> Sequence[Indices]:
    return batches


def _as_it_is(batch: Any) -> Any:
    return batch
