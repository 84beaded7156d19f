"""Questions that recur, word for word or nearly, and splits that keep them together."""

import hashlib
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from toeic.question import Question, bare

# Two texts are near-duplicates if this share of their pairs of neighbouring words, and so many, are common.
_NEAR_SHARE, _NEAR_COUNT = 0.5, 4
# A pair that stands in so many of the texts is part of an instruction that they share, and is not counted.
_BOILERPLATE_SHARE, _BOILERPLATE_COUNT = 0.2, 20
_COMPARISONS_AT_ONCE = 20_000_000


def repeat_keys(question: Question) -> list[str]:
    """Repeats share one of these: the text around the blanks, or the text with its answer in place.

    So a passage's blanks are repeats of each other, as are two blanks in one sentence.
    """
    before, after = bare(question.before), bare(question.after)
    return [before + after, before + bare(question.key or "") + after]


def repeat_hashes(question: Question) -> set[str]:
    """The same keys, for a saved model to remember without holding the text."""
    return {hashlib.sha256(key.encode()).hexdigest()[:16] for key in repeat_keys(question)}


def without_repeats_of(held_out: Iterable[Question], questions: Sequence[Question]) -> list[Question]:
    """The questions that neither repeat a held-out one nor are near-duplicates of it."""
    held_out = list(held_out)
    barred = {key for question in held_out for key in repeat_keys(question)}
    barred.update(repeat_keys(questions[near])[0] for near, _ in _near_duplicates(questions, held_out))
    return [question for question in questions if barred.isdisjoint(repeat_keys(question))]


def seeded_split(questions: Sequence[Question], shares: Sequence[float], seed: int) -> list[list[Question]]:
    """A part for each share and then the rest, each in the questions' order."""
    groups = _groups(questions)
    random.Random(seed).shuffle(groups)
    # A template can chain much of a bank into one group. Drawn last, it cannot swamp a small part.
    groups.sort(key=lambda group: len(group) <= 2 * max(shares) * len(questions))
    parts: list[list[int]] = []
    for share in shares:
        parts.append([])
        while groups and len(parts[-1]) < share * len(questions):
            parts[-1] += groups.pop()
    parts.append([index for group in groups for index in group])
    return [[questions[index] for index in sorted(part)] for part in parts]


def _groups(questions: Sequence[Question]) -> list[list[int]]:
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(range(len(questions)))
    first_with: dict[str, int] = {}
    for index, question in enumerate(questions):
        for key in repeat_keys(question):
            linked.merge(index, first_with.setdefault(key, index))
    for one, other in _near_duplicates(questions, questions):
        linked.merge(one, other)
    return sorted(sorted(group) for group in linked.subsets())


def _near_duplicates(questions: Sequence[Question], others: Sequence[Question]) -> Iterator[tuple[int, int]]:
    """Pairs of indices into the two. One blank stands for its whole passage."""
    import numpy as np
    from sklearn.feature_extraction.text import HashingVectorizer

    (places, texts), (other_places, other_texts) = _completed(questions), _completed(others)
    if not other_texts:
        return
    hashed = HashingVectorizer(
        token_pattern=r"[^\W_]+", ngram_range=(2, 2), n_features=2**24, binary=True, norm=None
    ).transform
    theirs = hashed(other_texts)
    pairs, counts = np.unique(theirs.indices, return_counts=True)
    boilerplate = pairs[counts > max(_BOILERPLATE_SHARE * len(other_texts), _BOILERPLATE_COUNT)]

    def without_boilerplate(found: Any) -> Any:
        found.data[np.isin(found.indices, boilerplate)] = 0
        found.eliminate_zeros()
        return found

    theirs = without_boilerplate(theirs)
    their_sizes, theirs = theirs.getnnz(axis=1), theirs.T.tocsr()
    step = max(1, _COMPARISONS_AT_ONCE // len(other_texts))
    for start in range(0, len(texts), step):
        ours = without_boilerplate(hashed(texts[start : start + step]))
        common = (ours @ theirs).tocoo()
        mean_sizes = (ours.getnnz(axis=1)[common.row] + their_sizes[common.col]) / 2
        near = common.data >= np.maximum(_NEAR_SHARE * mean_sizes, _NEAR_COUNT)
        for row, column in zip(common.row[near], common.col[near], strict=True):
            yield places[start + row], other_places[column]


def _completed(questions: Sequence[Question]) -> tuple[list[int], list[str]]:
    """One question for each distinct text around the blanks, and that text with its answer in place."""
    places = list({repeat_keys(question)[0]: place for place, question in enumerate(questions)}.values())
    return places, [questions[place].filled(questions[place].key or "") for place in places]
