"""The work that benchmarks.data times, each in a process of its own."""

import re
import sys

from toeic.augment import STRATEGIES, Corpus, PosStrategy, generate
from wordlab.errors import WordLabError

SOURCES = ("data:corpus/common_voice.txt", "nltk:abc", "nltk:brown")
_SIZES = (100_000, 200_000, 400_000, 800_000, 1_450_000)


def sets() -> None:
    """Figure 3's sets. Those that this corpus cannot fill are as large as it allows."""
    for strategy in STRATEGIES.values():
        for size in _SIZES:
            try:
                generate(Corpus(SOURCES), strategy(), size, seed=0)
            except WordLabError as error:
                generate(
                    Corpus(SOURCES), strategy(), int(re.findall(r"size to (\d+)", str(error))[0]), seed=0
                )


def ready(backbone: str, size: str) -> None:
    """All that a first stage does before its first step, the imports and the model's loading included."""
    from toeic import ToeicModule

    questions = generate(Corpus(SOURCES), PosStrategy(), int(size), seed=0)
    ToeicModule(backbone).dataset(questions, cache_key=size)


if __name__ == "__main__":
    {"sets": sets, "ready": ready}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
