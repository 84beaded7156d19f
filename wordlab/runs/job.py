"""What a task hands to the runner."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from wordlab.core.identity import Identity
from wordlab.core.inputs import Input, json_hash
from wordlab.runs.context import RunContext
from wordlab.runs.folder import Code, RunFolder
from wordlab.training.settings import Parts

Label = str | int | float


@dataclass(frozen=True)
class Cost:
    steps: int = 0  # at most: early stopping may need fewer
    kept_bytes: int = 0
    checkpoint_bytes: int = 0  # more, while the run lasts

    @classmethod
    def of_training(cls, steps: int, parameters: int) -> Cost:
        # A checkpoint holds the weights, Adam's two moments and the best weights, and is replaced by a copy.
        return cls(steps, kept_bytes=4 * parameters, checkpoint_bytes=2 * 4 * 4 * parameters)


@dataclass
class Result:
    """What metrics.json holds."""

    score: float | None  # on validation, higher is better: what a sweeper maximises
    stages: dict[str, dict[str, dict[str, Any]]]  # stage or member -> split -> metrics
    headline: dict[str, float]  # the few figures for TensorBoard's HParams tab
    summary: str  # a table for the terminal
    flags: list[str] = field(default_factory=list)  # reasons to distrust the result
    details: dict[str, Any] = field(default_factory=dict)


class Job(ABC):
    task: ClassVar[str]
    seed: int
    parts = Parts()

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that changes the result but the seed and the needs, as an `Identity` takes it."""

    @abstractmethod
    def name(self) -> str:
        """A few readable words. They follow from the settings, and hold no path."""

    @abstractmethod
    def labels(self) -> dict[str, Label]:
        """The settings that reports and TensorBoard show. Every job of a task gives the same keys."""

    def needs(self) -> Sequence[Job]:
        """The runs that this one builds on, and shares with others."""
        return ()

    @abstractmethod
    def check(self) -> Cost:
        """Raise a WordLabError if the settings or the data cannot work. No model is loaded."""

    @abstractmethod
    def run(self, context: RunContext) -> Result:
        """Called on every rank, once the needs are complete."""

    @cached_property
    def own_identity(self) -> Identity:
        """Taken once: a job keeps its name though a file is edited while it runs."""
        return Identity(self.settings() | {"job": type(self)}, RunContext)

    def variant(self) -> dict[str, Any]:
        """Equal for jobs that differ in their seed or their code alone."""
        return self.own_identity.settings | {"needs": [need.variant() for need in self.needs()]}

    def inputs(self) -> set[Input]:
        return self.own_identity.inputs.union(*(need.inputs() for need in self.needs()))

    def code(self, of_needs: Sequence[Code] | None = None) -> Code:
        """`of_needs` is for a run that builds on runs of other code than today's."""
        needs = [need.code() for need in self.needs()] if of_needs is None else list(of_needs)
        return {"files": self.own_identity.code, "needs": needs}

    def stem(self) -> str:
        """Its folder's name, up to the hash."""
        return re.sub(r"[^\w.+]+", "-", self.name())[:120] + f"-seed{self.seed}-"

    def folder(self, output_dir: Path, code: Code | None = None) -> RunFolder:
        fingerprint = json_hash([self.variant(), self.seed, code or self.code()])[:10]
        return RunFolder(output_dir / self.task / (self.stem() + fingerprint))
