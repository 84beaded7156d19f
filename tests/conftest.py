import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

from wordlab.io.nltk_data import has_nltk

pytest_plugins = ["tests.backbones"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A marker's test for what it needs, and the reason for skipping.
NEEDS = {
    "real_data": (
        lambda: Path(os.environ.get("WORDLAB_DATA", "/nowhere"), "toeic/second_bank.csv").exists(),
        "WORDLAB_DATA does not name a folder with all the real data",
    ),
    "nltk_data": (
        lambda: has_nltk("averaged_perceptron_tagger_eng", "wordnet", "punkt_tab", "brown", "abc"),
        "NLTK's tagger, WordNet, Punkt, Brown and ABC are not installed",
    ),
    "gpu": (lambda: import_module("torch").cuda.is_available(), "torch sees no GPU"),
    "slurm": (
        lambda: bool(shutil.which("sbatch") and os.environ.get("SLURM_CONF")),
        "SLURM_CONF names no Slurm",
    ),
}


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="fail a test that would be skipped, unless for a GPU"
    )


def pytest_runtest_setup(item):
    for marker, (is_present, reason) in NEEDS.items():
        if item.get_closest_marker(marker) and not is_present():
            pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    return Path(os.environ["WORDLAB_DATA"])
