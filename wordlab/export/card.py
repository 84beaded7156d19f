"""The model card: README.md, with the Hub's YAML front matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import ModelCardData
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from wordlab.export.files import CARD
from wordlab.export.form import Outcome
from wordlab.export.origin import Origin, hub_backbones, without_paths
from wordlab.report.table import escape_markdown

HERE = "."  # where a card's example finds its model


def render(task: str, template: str, /, **values: Any) -> str:
    """A template in a task's export package. It may extend the shared ones."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(f"{package}.export") for package in (task, "wordlab")]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": escape_markdown, "python": repr}
    return environment.get_template(template).render(values)


@dataclass(frozen=True)
class Card:
    task: str
    title: str
    outcome: Outcome
    origin: Origin
    settings: Mapping[str, Any]
    scores: Mapping[str, Mapping[str, Any]]  # split -> measure -> value
    measures: Sequence[str]
    pipeline: str | None = None
    example: str | None = None  # with transformers alone

    def write(self, folder: Path, **facts: Any) -> None:
        """`facts` are for the task's own template."""
        settings = without_paths(self.settings)
        backbones = sorted(set(hub_backbones(settings)))
        # It has no licence: the data's terms, which the card lists, leave that to whoever shares the model.
        metadata = ModelCardData(
            language="en",
            library_name="wordlab" if self.outcome.obstacle else "transformers",
            pipeline_tag=self.pipeline,
            base_model=backbones or None,
            tags=["wordlab", self.task],
        )
        shown = {
            "metadata": metadata.to_yaml(),
            "backbones": backbones,
            "settings": yaml.safe_dump(settings, default_flow_style=None, sort_keys=False, width=100),
        }
        card = render(self.task, "README.md.jinja", **vars(self) | shown | facts)
        (folder / CARD).write_text(card, encoding="utf-8")
