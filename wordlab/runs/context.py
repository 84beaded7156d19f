"""What a running job is given, and how it writes to its folder. Only the first rank writes."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordlab.core import ranks
from wordlab.core.atomic import atomic_path
from wordlab.io.output import write_rows
from wordlab.models.saving import ModelSource, save_model
from wordlab.runs.folder import RunFolder
from wordlab.training.settings import Runtime

if TYPE_CHECKING:
    from wordlab.models.text_model import TextModel


@dataclass(frozen=True)
class RunContext:
    folder: RunFolder
    needs: Sequence[RunFolder]  # complete, in the order of `Job.needs`
    runtime: Runtime
    seed: int

    def load_model(self, source: ModelSource) -> TextModel[Any]:
        import torch

        torch.manual_seed(self.seed)  # for the new head's weights
        return source.load().to(self.runtime.device)

    def save_model(self, stage: str, model: TextModel[Any]) -> None:
        ranks.on_first(lambda: save_model(model, self.folder.models / stage))

    def write_predictions(self, stage: str, split: str, rows: Sequence[Mapping[str, Any]]) -> None:
        ranks.on_first(lambda: write_rows(self.folder.predictions_file(stage, split), rows, list(rows[0])))

    def adopt(self, source: Path, target: Path) -> None:
        """Take over a needed run's folder of files, so that this run is whole wherever it is moved."""

        def copy() -> None:
            with atomic_path(target) as staged:
                shutil.copytree(source, staged, copy_function=_link_or_copy)

        if ranks.on_first(lambda: not target.exists()):
            ranks.on_first(copy)

    def show_table(self, stage: str, tag: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Put a table in TensorBoard's Text tab."""
        from torch.utils.tensorboard import SummaryWriter

        if ranks.rank() == 0:
            cells = [map(_plain, header), ["---"] * len(header), *(map(_plain, row) for row in rows)]
            with SummaryWriter(str(self.folder.tensorboard / stage)) as writer:
                writer.add_text(tag, "\n".join(f"| {' | '.join(row)} |" for row in cells))


def _link_or_copy(source: str, target: str) -> None:
    # A shared model then takes its space once. Nothing in a complete run is ever changed in place.
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _plain(cell: Any) -> str:
    """Text that Markdown and HTML leave alone."""
    return re.sub(r"[^\w .,]|_", lambda match: f"&#{ord(match[0])};", " ".join(str(cell).split()))
