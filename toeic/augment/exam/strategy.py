"""From drafts to questions: which wrong options stay, and which questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import ClassVar

import numpy as np

from toeic.augment.augmented_set import ListedSet, count_sentences, too_few
from toeic.augment.exam.drafts import Draft, Drafter
from toeic.augment.exam.scorer import OptionScorer
from toeic.augment.exam.vocabulary import Vocabulary
from toeic.augment.pools import OPTIONS
from toeic.augment.strategies import Strategy
from toeic.augment.tagged import TaggedCorpus
from toeic.question import Question
from wordlab.core.checks import Checked, NotNegative
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone

_BLOCK = 250  # drafts that are scored and cached together, so that a larger set reuses a smaller one's work
_MOST_BY_FREQUENCY = 1 / 3  # of a type's questions may have the commonest option as their answer


@dataclass(frozen=True)
class ExamStrategy(Strategy, Checked):
    """Drafts questions of an exam's types, and keeps the wrong options that are hard but clearly wrong."""

    backbone: Backbone = Backbone("distilbert/distilroberta-base")  # noqa: RUF009
    margin: NotNegative = 5  # by which the answer's log-probability must exceed a wrong option's

    name: ClassVar[str] = "exam"

    def promised(self, corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int) -> int:
        self._drafter(corpus, barred, size, seed)
        return size

    def _drafter(self, corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int) -> Drafter:
        """The drafts for a set. What can be refused without the backbone's weights is refused here."""
        self.backbone.check_masked_lm()
        drafter = Drafter(corpus, np.flatnonzero(~barred), seed)
        most = int(corpus.blank_counts[drafter.sentences].sum())  # a question for each word
        if size <= most:
            most = sum(1 for _ in islice(drafter, size))
        if size > most:
            raise WordLabError(
                f"This corpus gives at most {most:,} exam questions, and {size:,} were asked for. "
                "Far fewer will pass the checks. Lower the size, or use a larger corpus."
            )
        return drafter

    def questions(self, corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int) -> ListedSet:
        from tqdm import tqdm

        drafter = self._drafter(corpus, barred, size, seed)
        kept = islice(_not_solved_by_frequency(self._checked(iter(drafter)), drafter.vocabulary), size)
        drafts = list(tqdm(kept, "Checking the options", size, unit=" questions", delay=2, leave=False))
        if len(drafts) < size:
            raise too_few(self.name, len(drafts), size)
        return ListedSet(
            corpus,
            [_question(draft, number, seed) for number, draft in enumerate(drafts, start=1)],
            sentences=[draft.sentence for draft in drafts],
            strategies=[f"{self.name}/{draft.type}" for draft in drafts],
            sentence_counts=count_sentences(corpus, len(drafter.sentences), barred),
            too_short=drafter.too_short,
        )

    def _checked(self, drafts: Iterator[Draft]) -> Iterator[Draft]:
        """The drafts with three rivals left: the likeliest of those that are well behind the answer."""
        scorer = OptionScorer(self.backbone)
        while block := list(islice(drafts, _BLOCK)):
            for draft, scores in zip(block, scorer.scores(block), strict=True):
                leads = sorted(zip((scores[0] - scores[1:]).tolist(), draft.rivals, strict=True))
                wrong = [rival for lead, rival in leads if lead >= self.margin]
                # If a rival beats the answer, the sentence leaves the blank open, and others may fit too.
                if leads[0][0] > 0 and len(wrong) >= OPTIONS - 1:
                    yield draft._replace(rivals=wrong[: OPTIONS - 1])


def _not_solved_by_frequency(drafts: Iterable[Draft], vocabulary: Vocabulary) -> Iterator[Draft]:
    """A small family has no forms to match a common answer with, so some such questions have to go."""
    kept: Counter[str] = Counter()
    solved: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))  # by each of the two frequencies
    for draft in drafts:
        frequencies = np.array([vocabulary.frequencies(one) for one in (draft.answer, *draft.rivals)])
        is_commonest = frequencies == frequencies.max(axis=0)
        total = solved[draft.type] + is_commonest[0] / is_commonest.sum(axis=0)  # a tie leaves a guess
        if total.max() <= _MOST_BY_FREQUENCY * (kept[draft.type] + 1):
            kept[draft.type] += 1
            solved[draft.type] = total
            yield draft


def _question(draft: Draft, number: int, seed: int) -> Question:
    options = tuple(Random(f"{seed} options {number}").sample([draft.answer, *draft.rivals], OPTIONS))
    return Question(str(number), draft.before, draft.after, options, options.index(draft.answer))
