"""A run that only scores a saved model, of any kind."""

import logging
from dataclasses import dataclass, field, replace
from typing import Any

from lcp.blend import DESCRIPTION
from lcp.datamodule import RatedWords
from lcp.metrics import evaluate_closely
from lcp.recipe import LABELS, MEMBER, NO_LABEL
from lcp.results import GRADING, prediction_rows
from lcp.saved import StoredModel
from wordlab.core import ranks
from wordlab.core.atomic import write_json
from wordlab.runs.context import RunContext
from wordlab.runs.job import Cost, Job, Label, Result
from wordlab.runs.results import conclude
from wordlab.training.settings import Parts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedMember:
    """To the reports, a model that is only scored is one more member."""

    start: StoredModel


@dataclass(frozen=True)
class EvaluationJob(Job):
    start: StoredModel
    data: RatedWords
    seed: int
    parts: Parts = field(default_factory=Parts)

    task = "lcp"

    def run(self, context: RunContext) -> Result:
        for name, folder in self.start.member_folders.items():
            context.adopt(folder, context.folder.models / name)
        ranks.on_first(lambda: write_json(context.folder.models / DESCRIPTION, self.start.description))

        splits = context.evaluated(self.data.splits)
        seen = {split: len(self.data.seen(self.start.trained_on, items)) for split, items in splits.items()}
        if seen.get("validation") and not self.data.allows_repeats:  # as with any stack
            log.info("The validation rows are left out, since the model was trained on some of them.")
            del splits["validation"], seen["validation"]
        model = StoredModel(context.folder.models).open(context.runtime)
        rows = {split: prediction_rows(items, model.estimate(items)) for split, items in splits.items()}
        grading = replace(GRADING, measure=evaluate_closely) if model.coverage else GRADING
        details = {"data": dict(self.data.splits.details), "leaked": sum(seen.values())}
        result = conclude(context, grading, {MEMBER: rows}, details)
        if not self.start.trained_on:
            result.flags.append("the model does not record its training rows, so a leak cannot be ruled out")
        return result

    def settings(self) -> dict[str, Any]:
        return {"member": SavedMember(self.start), "data": self.data}

    def name(self) -> str:
        return f"eval-{self.start.description['name'][:80]}-on-{self.data.label}"

    def labels(self) -> dict[str, Label]:
        known = {
            "kind": MEMBER,
            "data": self.data.label,
            "model": self.start.description["name"],
            "epochs": 0,
        }
        return {key: known.get(key, NO_LABEL) for key in LABELS}

    def check(self) -> Cost:
        self.data.require_unseen(self.start.trained_on, spare_validation=bool(self.data.splits.tests))
        return Cost()
