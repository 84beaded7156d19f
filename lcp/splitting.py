"""Dividing rated words by target, so that a model is scored on words that it has not seen."""

import random
from collections.abc import Sequence

import numpy as np

from lcp.item import Item
from wordlab.errors import WordLabError


def split_by_target(items: Sequence[Item], held_out: int, share: float, seed: int) -> list[list[Item]]:
    """The training part, then `held_out` parts with a `share` of the targets each."""
    places, targets = _shuffled_targets(items, held_out + 1, seed)
    parts = places // max(1, int(share * targets))
    return [select(items, parts >= held_out), *(select(items, parts == part) for part in range(held_out))]


def deal_folds(items: Sequence[Item], count: int, seed: int) -> np.ndarray:
    """Each item's fold, from 1."""
    return 1 + _shuffled_targets(items, count, seed)[0] % count


def select(items: Sequence[Item], chosen: np.ndarray) -> list[Item]:
    return [items[index] for index in np.flatnonzero(chosen).tolist()]


def _shuffled_targets(items: Sequence[Item], parts: int, seed: int) -> tuple[np.ndarray, int]:
    """Each item's place in a random order of the targets, whatever their capitals, and their number."""
    targets = sorted({item.token.casefold() for item in items})
    if len(targets) < parts:
        raise WordLabError(f"Splitting {parts} ways needs that many different targets, not {len(targets)}.")
    random.Random(seed).shuffle(targets)
    place_of = {target: place for place, target in enumerate(targets)}
    return np.array([place_of[item.token.casefold()] for item in items]), len(targets)
