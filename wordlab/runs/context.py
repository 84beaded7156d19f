"""What a running job is given, and how it writes to its folder. Only the first rank writes."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from wordlab.core import ranks
from wordlab.core.atomic import atomic_path
from wordlab.io.output import write_rows
from wordlab.models.saving import ModelSource, save_model
from wordlab.runs.folder import RunFolder
from wordlab.training.settings import Parts, Runtime, Stage
from wordlab.training.splits import Record, Splits

if TYPE_CHECKING:
    from wordlab.models.text_model import TextModel

Module = TypeVar("Module")

_DEBUGGING_EXAMPLES = 16


@dataclass(frozen=True)
class RunContext:
    folder: RunFolder
    needs: Sequence[RunFolder]  # complete, in the order of `Job.needs`
    runtime: Runtime
    seed: int
    parts: Parts = field(default_factory=Parts)
    config: str = ""  # the command's, as YAML

    @property
    def name(self) -> str:
        path = self.folder.path
        return path.parent.name if path.name.startswith(".") else path.name

    @property
    def is_debugging(self) -> bool:
        return bool(self.parts.trainer_arguments.get("fast_dev_run"))

    def load_model(self, source: ModelSource) -> TextModel[Any]:
        self._prepare(source)
        return source.load().to(self.runtime.device)

    def build_module(self, default: type[Module], source: ModelSource, stage: Stage, **more: Any) -> Module:
        """The task's LightningModule, or the user's subclass of it."""
        self._prepare(source)
        settings = {name: getattr(stage, name) for name in ("learning_rate", "weight_decay", "warmup")}
        factories = {"optimizer": self.parts.optimizer, "scheduler": self.parts.scheduler}
        factory: Any = self.parts.module or default
        return factory(init_from=source, **settings, **factories, **more)

    def evaluated(self, splits: Splits[Record]) -> dict[str, Sequence[Record]]:
        """The splits to score. A debugging run takes only the start of each."""
        most = _DEBUGGING_EXAMPLES if self.is_debugging else None
        return {name: records[:most] for name, records in splits.evaluated.items()}

    def save_model(self, stage: str, model: TextModel[Any]) -> None:
        ranks.on_first(lambda: save_model(model, self.folder.models / stage))

    def write_predictions(self, model: str, split: str, rows: Sequence[Mapping[str, Any]]) -> None:
        ranks.on_first(lambda: write_rows(self.folder.predictions_file(model, split), rows, list(rows[0])))

    @property
    def has_tensorboard(self) -> bool:
        return "tensorboard" in self.parts.loggers and not self.is_debugging

    def adopt(self, source: Path, target: Path) -> None:
        """Take over a needed run's folder of files, so that this run is whole wherever it is moved."""

        def copy() -> None:
            with atomic_path(target) as staged:
                shutil.copytree(source, staged, copy_function=_link_or_copy)

        if ranks.on_first(lambda: not target.exists()):
            ranks.on_first(copy)

    def adopt_stage(self, need: RunFolder, stage: str, name: str) -> None:
        """Take over a stage's model and curves, as `name`."""
        self.adopt(need.models / stage, self.folder.models / name)
        for kind in ("tensorboard", "csv"):
            if (need.path / kind / stage).exists():
                self.adopt(need.path / kind / stage, self.folder.path / kind / name)

    def _prepare(self, source: ModelSource) -> None:
        import torch

        from wordlab.models.rehearsal import rehearse_saving

        rehearse_saving(source)
        torch.manual_seed(self.seed)  # for the new head's weights


def _link_or_copy(source: str, target: str) -> None:
    # A shared model then takes its space once. Nothing in a complete run is ever changed in place.
    try:
        os.link(os.path.realpath(source), target)  # the hub's cache is made of relative symbolic links
    except OSError:
        shutil.copy2(source, target)
