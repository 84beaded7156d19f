"""`python -m lcp.lexical.build`: fit the shipped model again from its openly licensed sources."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lcp.cli.agreement import describe_agreement
from lcp.item import Item
from lcp.lexical.features import Featurizer
from lcp.lexical.model import SHIPPED_FILE, LexicalModel
from lcp.lexical.sources import build_lexicon
from lcp.predictor import Estimate
from lcp.reading import read_items
from lcp.regression.conformal import Margins, kinds_of
from wordlab.errors import WordLabError
from wordlab.io.command import run_command, tell
from wordlab.io.datasets import data_file
from wordlab.io.nltk_data import require_nltk
from wordlab.io.output import check_output

COVERAGE = 0.9
CEFR_FILES = (
    "lexicons/cefrj-vocabulary-profile-1.5.csv",
    "lexicons/octanove-vocabulary-profile-c1c2-1.0.csv",
)
GLASGOW_FILE = "lexicons/glasgow_norms.csv"
COMPLEX_FILES = tuple(
    f"complex/{split}/lcp_{task}_{split}.tsv" for split in ("train", "trial") for task in ("single", "multi")
)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m lcp.lexical.build",
        description="Fit and cross-validate the built-in lexical model on CompLex's training and trial data.",
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=SHIPPED_FILE, help="the .npz file (default: the package's own)"
    )
    parser.set_defaults(run=_build)
    return run_command(parser, argv)


def _build(arguments: argparse.Namespace) -> int:
    from nltk.corpus import wordnet

    from lcp.lexical.fitting import cross_validate, fit

    check_output(arguments.output, [], endings=(".npz",))
    require_nltk("wordnet")
    items = _training_items()
    tell("Gathering the lexicon")
    lexicon = build_lexicon([data_file(name) for name in CEFR_FILES], data_file(GLASGOW_FILE), wordnet)
    asked = [*items, *(item.bare() for item in items)]
    views = Featurizer(lexicon)(asked).reshape(2, len(items), -1)
    labels = np.array([item.complexity for item in items])
    tell(f"Fitting on {len(items):,} items")
    held_out = cross_validate(views, labels, items).ravel()
    kinds, no_disagreement = kinds_of(asked), np.zeros(len(asked))
    margins = Margins.fit(held_out, no_disagreement, np.tile(labels, 2), kinds, COVERAGE)
    LexicalModel(lexicon, fit(views[0], labels), margins).save(arguments.output)
    tell(f"Wrote {arguments.output.name} ({arguments.output.stat().st_size:,} bytes)")
    estimates = margins.around(held_out, no_disagreement, kinds)[: len(items)]
    print(*describe_agreement(items, [Estimate(*row) for row in estimates.tolist()]), sep="\n")
    return 0


def _training_items() -> list[Item]:
    items = []
    for name in COMPLEX_FILES:
        reading = read_items(data_file(name), require_label=True)
        if reading.bad_rows:
            raise WordLabError(f"{reading.bad_rows[0]}. Delete the file to have it downloaded again.")
        items += reading.records
    return items


if __name__ == "__main__":
    sys.exit(main())
