"""`wordlab fetch`: download what runs need, for machines with no network."""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.resources import files

from wordlab.errors import WordLabError
from wordlab.io.command import FAILED, tell

_DEFAULTS = ("toeic", "complex", "nltk", "bert_base", "roberta_base", "modernbert_large", "smollm2")
_NLTK_PACKAGES = ("averaged_perceptron_tagger_eng", "wordnet", "punkt_tab", "abc", "brown")
_WIKIPEDIA = "sentence-transformers/wikipedia-en-sentences"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="toeic, complex, nltk, lexicons, wikipedia, a backbone's config name or a model's hub id "
        f"(default: {' '.join(_DEFAULTS)})",
    )


def run(arguments: argparse.Namespace) -> int:
    fetchers = {name: _fetcher(name) for name in arguments.names or _DEFAULTS}
    status = 0
    for name, fetch in fetchers.items():
        try:
            fetch()
            print(f"{name}: ready", flush=True)
        except (WordLabError, OSError) as error:
            tell(f"{name}: {error}")
            status = FAILED
    return status


def _fetcher(name: str) -> Callable[[], object]:
    from omegaconf import OmegaConf

    from wordlab.io.nltk_data import require_nltk

    known: dict[str, Callable[[], object]] = {
        "toeic": partial(_fetch_data, "toeic/", "corpus/"),
        "complex": partial(_fetch_data, "complex/"),
        "lexicons": partial(_fetch_data, "lexicons/"),
        "nltk": partial(require_nltk, *_NLTK_PACKAGES),
        "wikipedia": _fetch_wikipedia,
    }
    for config in (files("wordlab_conf.common") / "backbone").iterdir():
        known[config.name.removesuffix(".yaml")] = partial(
            _fetch_model, OmegaConf.create(config.read_text()).name
        )
    if name not in known and "/" not in name:
        raise WordLabError(
            f"{name!r} is neither a hub id (OWNER/NAME) nor one of {', '.join(sorted(known))}."
        )
    return known.get(name, partial(_fetch_model, name))


def _fetch_data(*folders: str) -> None:
    from wordlab.io.datasets import DATA_FILES, data_file

    for name in DATA_FILES:
        if name.startswith(folders):
            data_file(name)


def _fetch_wikipedia() -> None:
    from wordlab.io.datasets import hub_tables

    hub_tables(_WIKIPEDIA)


def _fetch_model(name: str) -> None:
    from wordlab.models.backbone import Backbone

    # Loading it fetches exactly the files that a run will ask for, and shows that they are whole.
    backbone = Backbone(name)
    backbone.load_tokenizer()
    backbone.load_model()
