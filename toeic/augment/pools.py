"""The words that a strategy lets stand together as options."""

from collections.abc import Hashable, Iterable
from typing import ClassVar, Protocol

import numpy as np

from toeic.augment.chance import Chance
from toeic.augment.tagged import TaggedCorpus, offsets
from toeic.augment.words import Word
from wordlab.errors import WordLabError

OPTIONS = 4


class Grouping(Protocol):
    """What the pools need of a strategy."""

    name: ClassVar[str]

    def groups(self, word: Word) -> Iterable[Hashable]: ...


class Pools:
    """A pool is the words of one shape in one of the strategy's groups, if there are four or more."""

    def __init__(self, corpus: TaggedCorpus, strategy: Grouping) -> None:
        pool_ids: dict[Hashable, int] = {}
        word_ids: dict[str, int] = {}
        words, member_entries, member_pools = [], [], []
        for entry, (form, word) in enumerate(corpus.lexicon()):
            words.append(word_ids.setdefault(word.text.casefold(), len(word_ids)))
            groups = strategy.groups(word)
            if groups is None or isinstance(groups, str):
                raise WordLabError(f"{type(strategy).__name__}.groups must return a list, not {groups!r}.")
            # Sorted, because the order of a set of strings changes from one process to the next.
            for group in sorted(set(groups), key=repr):
                member_entries.append(entry)
                member_pools.append(pool_ids.setdefault((form.shape, group), len(pool_ids)))
        self._words = np.array(words, dtype=np.int64)
        entries, pools = np.array(member_entries, dtype=np.int64), np.array(member_pools, dtype=np.int64)

        # A word has one seat in a pool, however many of its entries (tags, cases) belong there.
        seated = pools * len(words) + self._words[entries]
        _, firsts, seats = np.unique(seated, return_index=True, return_inverse=True)
        self._seat_entries = entries[firsts]
        self._sizes = np.bincount(pools[firsts])
        self._first_seats = offsets(self._sizes)

        full = self._sizes[pools] >= OPTIONS
        self._pools, self._seats = pools[full], seats[full]  # by membership, in the order of the entries
        # One more than there are entries, for WITHDRAWN to index.
        self._memberships = np.bincount(entries[full], minlength=len(words) + 1)
        self._first_memberships = offsets(self._memberships)
        self.usable = self._memberships > 0

    def wrong_options(self, entries: np.ndarray, blanks: np.ndarray, chance: Chance) -> np.ndarray:
        """For each entry, three other words drawn evenly from one of its pools."""
        chosen = self._first_memberships[entries] + chance.below(self._memberships[entries], "pool", blanks)
        pools = self._pools[chosen]
        taken = [self._seats[chosen]]
        for draw in range(1, OPTIONS):
            seat = self._first_seats[pools] + chance.below(
                self._sizes[pools] - draw, f"option {draw}", blanks
            )
            for occupied in np.sort(taken, axis=0):
                seat += seat >= occupied
            taken.append(seat)
        return self._seat_entries[np.stack(taken[1:], axis=1)]

    def overlap(self, other: "Pools") -> np.ndarray:
        """Mark the entries to which both strategies could give the same four options."""
        mine, theirs = self._word_sets(), other._word_sets()
        shared = np.zeros_like(self.usable)
        for entry in np.flatnonzero(self.usable & other.usable).tolist():
            shared[entry] = any(
                len(mine[own] & theirs[their]) >= OPTIONS
                for own in self._pools_of(entry)
                for their in other._pools_of(entry)
            )
        return shared

    def _pools_of(self, entry: int) -> list[int]:
        return self._pools[self._first_memberships[entry] : self._first_memberships[entry + 1]].tolist()

    def _word_sets(self) -> dict[int, set[int]]:
        words, firsts = self._words[self._seat_entries], self._first_seats
        return {
            pool: set(words[firsts[pool] : firsts[pool + 1]].tolist()) for pool in set(self._pools.tolist())
        }
