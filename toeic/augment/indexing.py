"""Writing a tagged corpus, a batch at a time, so that its size is bound by the disk and not by memory."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from toeic.augment.blanks import Entry, FoundBlanks, find_blanks
from toeic.augment.sentences import Sentence, wordnet_lemmas
from toeic.augment.tagged import ARRAYS, LEXICON, SKIPPED, WITHDRAWN, map_array
from wordlab.core.atomic import write_json

_BATCH_SIZE = 5_000
_BATCHES_WORTH_WORKERS = 12  # for fewer, starting the workers takes as long as they save
_KEYS_SORTED_AT_ONCE = 8_000_000


def write_index(folder: Path, passages: Iterable[str | Sentence], max_tokens: int) -> None:
    from tqdm import tqdm

    lexicon: dict[Entry, int] = {}
    frequencies: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    for name in (*ARRAYS, "stems"):
        (folder / name).touch()
    with tqdm(desc="Tagging the corpus", unit=" sentences", delay=1) as progress:
        for batch in _batches(iter(passages), max_tokens):
            entries = batch.arrays["entries"]
            for entry, count in zip(batch.lexicon, np.bincount(entries).tolist(), strict=True):
                frequencies[entry.form.spelling.lower()] += count
            ids = np.array([lexicon.setdefault(entry, len(lexicon)) for entry in batch.lexicon], np.int32)
            for name, array in (batch.arrays | {"entries": ids[entries]}).items():
                with (folder / name).open("ab") as file:
                    file.write(array.data)
            skipped += batch.skipped
            progress.update(len(batch.arrays["text_sizes"]))
    skipped += Counter(repeated=_withdraw_repeats(folder))
    _write_lexicon(folder / LEXICON, list(lexicon), frequencies)
    write_json(folder / SKIPPED, dict(sorted(skipped.items())))


def _batches(passages: Iterator[str | Sentence], max_tokens: int) -> Iterator[FoundBlanks]:
    from joblib import Parallel, delayed

    batches = iter(lambda: list(islice(passages, _BATCH_SIZE)), [])
    first = list(islice(batches, _BATCHES_WORTH_WORKERS))
    parallel = Parallel(n_jobs=-1 if len(first) == _BATCHES_WORTH_WORKERS else 1, return_as="generator")
    return parallel(delayed(find_blanks)(batch, max_tokens) for batch in chain(first, batches))


def _withdraw_repeats(folder: Path) -> int:
    """Keep only the first of equal sentences and of equal stems. Return how many sentences were repeats.

    "It is late" and "It was late" share a stem, and could give one question with two different keys.
    """
    entries = map_array(folder / "entries", ARRAYS["entries"], writable=True)
    repeated = _repeats(map_array(folder / "sentence_keys", np.uint64))
    entries[np.repeat(repeated, map_array(folder / "blank_counts", ARRAYS["blank_counts"]))] = WITHDRAWN
    entries[_repeats(map_array(folder / "stems", np.uint64))] = WITHDRAWN
    (folder / "stems").unlink()
    return int(repeated.sum())


def _repeats(keys: np.ndarray) -> np.ndarray:
    """Mark the keys that equal an earlier one."""
    repeated = np.ones(len(keys), dtype=bool)
    shares = min(len(keys) // _KEYS_SORTED_AT_ONCE + 1, 255)
    share_of = keys.view(np.uint8)[::8] % shares
    for share in range(shares):
        places = np.flatnonzero(share_of == share)
        repeated[places[np.unique(keys[places], return_index=True)[1]]] = False
    return repeated


def _write_lexicon(path: Path, lexicon: list[Entry], frequencies: Counter[str]) -> None:
    unknown = {entry.form.spelling.lower() for entry in lexicon if entry.lemma is None}
    lemmas = wordnet_lemmas(unknown) if unknown else {}
    with path.open("w", encoding="utf-8") as file:
        for form, tag, lemma in lexicon:
            word = form.spelling.lower()
            print(
                json.dumps([*form, tag, lemmas[word] if lemma is None else [lemma], frequencies[word]]),
                file=file,
            )
