"""Deciding close calls by a weighted sum of the models' scores and of two traits of each option."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from toeic.cascade.close_calls import CloseCall, Scores, close_calls
from toeic.cascade.judge import Judge
from toeic.evaluation.calibration import softmax
from toeic.question import MOST_OPTIONS, Question
from toeic.question_type import takes_a_sentence
from toeic.wrong_keys import PANEL_SHARE, key_likelihood

TRAITS = ("words", "frequency")
_RAREST = 2.0  # on the Zipf scale: a made-up word must not gain by being unknown


@dataclass(frozen=True)
class Panel:
    judges: Sequence[Judge]
    margin: float
    weights: Sequence[float]  # for the first model, each judge, and each of TRAITS

    def revise(self, questions: Sequence[Question], first: Scores) -> Scores:
        """The first model's scores, with each close call's contenders sharing out their probability anew."""
        calls = close_calls(questions, first, self.margin)
        return self.decide(first, calls, self.evidence(first, calls))

    def evidence(self, first: Scores, calls: Sequence[CloseCall]) -> NDArray[np.float64]:
        """[close calls, contenders, weights], with zeros where there is no contender."""
        evidence = np.zeros((len(calls), MOST_OPTIONS, 1 + len(self.judges) + len(TRAITS)))
        opinions = [judge.scores([call.question for call in calls]) for judge in self.judges if calls]
        for place, call in enumerate(calls):
            count = len(call.contenders)
            scores = [first[call.row, call.contenders], *(opinion[place, :count] for opinion in opinions)]
            evidence[place, :count] = np.column_stack([*scores, *_traits(call.question)])
        return evidence

    def decide(self, first: Scores, calls: Sequence[CloseCall], evidence: NDArray[np.float64]) -> Scores:
        revised = first.astype(np.float64)
        for call, totals in zip(calls, evidence @ np.asarray(self.weights), strict=True):
            totals, held = totals[: len(call.contenders)], revised[call.row, call.contenders]
            revised[call.row, call.contenders] = (
                totals - np.logaddexp.reduce(totals) + np.logaddexp.reduce(held)
            )
        return revised

    def fitted(self, calls: Sequence[CloseCall], evidence: NDArray[np.float64]) -> Panel:
        """With the weights under which the keys are likeliest. Few keys leave the models' mean."""
        from scipy.optimize import minimize

        models = 1 + len(self.judges)
        plain = np.array([1 / models] * models + [0] * len(TRAITS))
        keyed = [place for place, call in enumerate(calls) if call.question.answer is not None]
        answers = np.array([calls[place].question.answer for place in keyed], dtype=int)
        counts = np.array([len(calls[place].contenders) for place in keyed])
        absent = np.arange(MOST_OPTIONS) >= counts[:, None]

        def cost(weights: NDArray[np.float64]) -> float:
            probabilities = softmax(np.where(absent, -np.inf, evidence[keyed] @ weights), 1)
            of_keys = key_likelihood(probabilities[np.arange(len(keyed)), answers], counts, PANEL_SHARE)
            return -np.log(of_keys).sum() + ((weights - plain) ** 2).sum()

        return replace(self, weights=minimize(cost, plain).x.round(3).tolist())


def _traits(question: Question) -> list[list[float]]:
    """A language model prefers what is short and common, and whoever wrote the options does not."""
    from wordfreq import zipf_frequency

    options = question.options
    if takes_a_sentence(question) or not all(options):
        return [[0.0] * len(options) for _ in TRAITS]
    return [
        [len(option.split()) for option in options],
        [zipf_frequency(option, "en", minimum=_RAREST) for option in options],
    ]
