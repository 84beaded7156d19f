"""Solving questions from Python. The `toeic` command does the same."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from toeic.cascade.judge import Judge
from toeic.cascade.panel import Panel
from toeic.cascade.saved import DEFAULT, Cascade, is_cascade, read_cascade
from toeic.evaluation.solution import Solution, solutions_from
from toeic.heads import Head, MaskHead
from toeic.question import Question
from toeic.reading import as_questions
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.hardware import best_device
from wordlab.models.hub import is_exported
from wordlab.models.saving import FreshModel, ModelSource, SavedModel
from wordlab.models.scoring import score
from wordlab.runs.folder import find_model, task_of


class Solver:
    def __init__(self, head: Head, name: str, panel: Panel | None = None) -> None:
        """`head` answers every question, and a `panel` decides its close calls."""
        self.head, self.name, self.panel = head, name, panel

    @classmethod
    def load(cls, model: str | Path | None = None) -> Solver:
        """`model` is a run's folder, or the folder or hub id of a saved model or an untrained masked LM."""
        if not model:
            first, *judges = (source.backbone.label for source in (DEFAULT.first, *DEFAULT.judges))
            return cls._of(DEFAULT, f"{first}, with {' and '.join(judges)} for close calls")
        folder = Path(model).expanduser()
        if task_of(folder) or is_exported(model):
            saved = SavedModel(find_model(model, "toeic"))
            name = str(saved.folder if folder.exists() else model)
            return (
                cls._of(read_cascade(saved.folder), name)
                if is_cascade(saved.folder)
                else cls(_load(saved), name)
            )
        backbone = Backbone(str(folder if folder.is_dir() else model))
        # Its temperature stays 1: fitted on real questions, an untrained RoBERTa's is close to that.
        return cls(_load(FreshModel(partial(MaskHead), backbone)), f"{model} (untrained mask scoring)")

    @classmethod
    def _of(cls, cascade: Cascade, name: str) -> Solver:
        judges = [Judge(partial(_load, source)) for source in cascade.judges]
        return cls(_load(cascade.first), name, Panel(judges, cascade.margin, cascade.weights))

    def solve(
        self, questions: Iterable[Question | Mapping[str, Any]], *, key_base: int | None = None
    ) -> list[Solution]:
        """A solution for each blank. A dict has a file's columns: `question`, `options`, `answer`, `id`."""
        if isinstance(questions, str | Mapping) or not isinstance(questions, Iterable):
            raise WordLabError(
                "solve takes a list of questions. For a file, see toeic.reading.read_questions."
            )
        parsed = as_questions(questions, key_base)
        if not parsed:
            return []
        scores = score(self.head, parsed).numpy()
        if self.panel:
            scores = self.panel.revise(parsed, scores)
        return solutions_from(parsed, scores, self.head.temperature.item())

    def refusals(self, questions: Sequence[Question]) -> list[str | None]:
        """For each question, why `solve` would refuse it, if it would."""
        return [self.head.refusal(options) for options in self.head.option_tokens(questions)]


def _load(source: ModelSource) -> Head:
    return cast(Head, source.load().to(best_device()))
