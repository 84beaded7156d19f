"""Choosing the sentences, blanks and options of a set whose options come from groups of words."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from toeic.augment.augmented_set import DRAW, AugmentedSet, count_sentences, too_few
from toeic.augment.chance import Chance
from toeic.augment.pools import OPTIONS, Grouping, Pools
from toeic.augment.tagged import TaggedCorpus, offsets

_SENTENCES_AT_ONCE = 50_000


def draw_questions(
    name: str, groupings: Sequence[Grouping], corpus: TaggedCorpus, barred: np.ndarray, size: int, seed: int
) -> AugmentedSet:
    """The one or two `groupings` of the strategy `name` take turns."""
    parts = [_Part(corpus, one, Chance(f"{seed} {turn}")) for turn, one in enumerate(groupings)]
    if len(parts) == 2:
        parts[0].share_with(parts[1])
    supplies = [np.where(barred, 0, part.blanks_by_sentence()) for part in parts]

    most = min(int(supply.sum()) * len(parts) + turn for turn, supply in enumerate(supplies))
    if size > most:
        raise too_few(name, most, size)
    draws = np.empty(size, DRAW)
    for turn, queue in enumerate(_queues(supplies, Chance(str(seed)))):
        parts[turn].fill(draws[turn :: len(parts)], queue, supplies[turn])
    return AugmentedSet(
        corpus,
        draws,
        strategies=[one.name for one in groupings],
        sentence_counts=count_sentences(corpus, int(np.count_nonzero(sum(supplies))), barred),
    )


class _Part:
    """One strategy's share of a set. It makes at most one question from each blank."""

    def __init__(self, corpus: TaggedCorpus, strategy: Grouping, chance: Chance) -> None:
        self._corpus = corpus
        self._chance = chance
        self._pools = Pools(corpus, strategy)
        self._usable = np.stack([self._pools.usable] * 2)  # by entry, for even and for odd blanks

    def share_with(self, other: "_Part") -> None:
        """Where the two could make the same question, give each every second blank."""
        shared = self._pools.overlap(other._pools)
        self._usable[0, shared] = other._usable[1, shared] = False

    def blanks_by_sentence(self) -> np.ndarray:
        counts = np.zeros(len(self._corpus), dtype=np.int32)
        for batch in _slices(len(counts)):
            sentences = np.arange(batch.start, batch.stop)
            counts[batch] = np.bincount(self._usable_blanks(sentences)[1], minlength=len(sentences))
        return counts

    def fill(self, draws: np.ndarray, queue: np.ndarray, supply: np.ndarray) -> None:
        """Go round the `queue` of sentences, taking a new blank from each that has one left."""
        filled = 0
        for lap in count():
            queue = queue[supply[queue] > lap][: len(draws) - filled]
            if not len(queue):
                break
            draws["sentence"][filled : filled + len(queue)] = queue
            filled += len(queue)

        # Sorted by sentence, a sentence's blanks need shuffling only once for all its laps.
        by_sentence = np.argsort(draws["sentence"], kind="stable")
        sentences, uses = np.unique(draws["sentence"], return_counts=True)
        firsts = offsets(uses)
        for batch in _slices(len(sentences)):
            places = by_sentence[firsts[batch.start] : firsts[batch.stop]]
            blanks = self._choose_blanks(sentences[batch], uses[batch])
            draws["start"][places] = self._corpus.starts[blanks]
            draws["options"][places], draws["answer"][places] = self._choose_options(blanks)

    def _usable_blanks(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blanks, owners = self._corpus.blanks_of(sentences)
        usable = self._usable[blanks & 1, self._corpus.entries[blanks]]
        return blanks[usable], owners[usable]

    def _choose_blanks(self, sentences: np.ndarray, uses: np.ndarray) -> np.ndarray:
        blanks, owners = self._usable_blanks(sentences)
        shuffled = blanks[
            np.argsort(owners << 40 | self._chance.below(2**40, "blank", blanks), kind="stable")
        ]
        laps = np.arange(len(blanks)) - offsets(np.bincount(owners))[owners]
        return shuffled[laps < uses[owners]]

    def _choose_options(self, blanks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        right = self._corpus.entries[blanks]
        options = np.column_stack([right, self._pools.wrong_options(right, blanks, self._chance)])
        answers = self._chance.below(OPTIONS, "answer", blanks)
        rotation = (np.arange(OPTIONS) - answers[:, None]) % OPTIONS
        return np.take_along_axis(options, rotation, axis=1), answers


def _queues(supplies: list[np.ndarray], chance: Chance) -> list[np.ndarray]:
    """The order in which each part goes through its sentences.

    Two parts start on different halves of the corpus, so that together they use it all before any reuse.
    """
    order = chance.shuffled("order", np.flatnonzero(sum(supplies)))
    if len(supplies) == 1:
        return [order]
    suits_first, suits_second = (supply[order] > 0 for supply in supplies)
    first_half = ~suits_second
    missing = (len(order) + 1) // 2 - np.count_nonzero(first_half)
    either = chance.shuffled("half", np.flatnonzero(suits_first & suits_second))
    first_half[either[: max(missing, 0)]] = True
    return [np.concatenate([order[half], order[~half]]) for half in (first_half, ~first_half)]


def _slices(length: int) -> Iterator[slice]:
    for start in range(0, length, _SENTENCES_AT_ONCE):
        yield slice(start, min(start + _SENTENCES_AT_ONCE, length))
