"""Finding a bank's wrong keys, malformed questions and repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from toeic.evaluation.solution import Solution
from toeic.question import Question
from toeic.wrong_keys import AUDIT_WRONG_SHARE, key_likelihood
from wordlab.io.problems import BadRow

WRONG_KEY, MALFORMED, REPEATED = "wrong key", "malformed", "repeated"

# Under a half, since a missed wrong key costs more than a second look at a right one.
_LISTED_FROM = 0.2


@dataclass(frozen=True)
class Suspect:
    id: str
    reason: str
    detail: str
    answer: str | None = None
    suggested: str | None = None
    probability: float | None = None  # that the key is wrong
    question: str | None = None

    def row(self) -> dict[str, Any]:
        return vars(self)


def audit(results: Sequence[Solution | BadRow]) -> list[Suspect]:
    """One entry for each suspect: wrong keys, most certain first, then the rest in the bank's order."""
    suspects = []
    first_seen: dict[Any, Question] = {}
    for result in results:
        if isinstance(result, BadRow):
            suspects.append(Suspect(result.id, MALFORMED, f"{result.place}: {result.cause}"))
        elif faults := list(_faults(result, first_seen)):
            reason, question = faults[0][0], result.question
            detail = "; ".join(detail for _, detail in faults)
            probability = round(wrong_key_probability(result), 6) if reason == WRONG_KEY else None
            suspects.append(
                Suspect(
                    question.id, reason, detail, result.answer, result.prediction, probability, question.text
                )
            )
    return sorted(suspects, key=lambda suspect: -(suspect.probability or 0))


def wrong_key_probability(solution: Solution) -> float:
    """By Bayes' rule, if a wrong key is any of the wrong options with equal chance."""
    options = solution.question.options
    of_key = sum(
        p for option, p in zip(options, solution.probabilities, strict=True) if option == solution.answer
    )
    drawn = AUDIT_WRONG_SHARE * len(options) / (len(options) - 1)  # one draw in so many is right by luck
    return (1 - of_key) * drawn / len(options) / key_likelihood(of_key, len(options), drawn)


def _faults(solution: Solution, first_seen: dict[Any, Question]) -> Iterator[tuple[str, str]]:
    question = solution.question
    if solution.answer is None:
        yield MALFORMED, "it has no key"
    elif wrong_key_probability(solution) >= _LISTED_FROM:
        yield WRONG_KEY, f"the model gives its own choice {solution.confidence:.1%}"
    before, after, options = question.fingerprint
    if len(set(question.options)) < len(question.options):
        yield MALFORMED, "two options are the same"
    # A stem may serve several questions, so it is a repeat only with the same options or the same key.
    keys = [(before, after, options)] + [(before, after, solution.answer)] * (solution.answer is not None)
    earlier = next((first_seen[key] for key in keys if key in first_seen), None)
    if earlier is not None:
        differs = None not in (earlier.answer, question.answer) and earlier.key != solution.answer
        yield REPEATED, f"it repeats question {earlier.id}" + (", with another key" if differs else "")
    for key in keys:
        first_seen.setdefault(key, question)
