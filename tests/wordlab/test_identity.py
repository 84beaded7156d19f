import importlib
import shutil
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp.datamodule import SAMPLES
from tests.identities import describe, digest
from tests.lcp.lcp_runs import job_of
from tests.toeic_runs import job_and_runner
from toeic.augment import Strategy
from toeic.datamodule import SAMPLE_FILE
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone

SOURCES = {
    "own_main.py": "import numpy\nfrom own_near import LIMIT\nclass Own:\n def f(): import own_kit.late\n",
    "own_near.py": "import own_main\nLIMIT = 1\n",
    "own_kit/__init__.py": "",
    "own_kit/late.py": "from . import far\nraise SystemExit\n",
    "own_kit/far.py": "",
    "own_kit/unused.py": "",
}


@pytest.fixture
def imported_afresh(tmp_path, monkeypatch):
    def forget():
        for name in ("own_main", "own_near"):
            sys.modules.pop(name, None)

    def load():
        forget()
        return importlib.import_module("own_main").Own

    (tmp_path / "own_kit").mkdir()
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield load
    forget()


@pytest.mark.parametrize("name", SOURCES)
def test_a_class_stands_for_the_files_that_it_imports(imported_afresh, tmp_path, name):
    running = imported_afresh()
    before = digest(running)
    (tmp_path / name).write_text(f'"""A docstring."""\n{SOURCES[name]}# A comment.\n')
    running = imported_afresh()
    assert digest(running) == before
    (tmp_path / name).write_text(SOURCES[name] + "EDITED = True\n")
    if name.removesuffix(".py") in sys.modules:
        assert digest(running) == before
    assert (digest(imported_afresh()) == before) == ("unused" in name)


def test_a_file_that_is_edited_after_its_import_counts_as_it_was_imported(imported_afresh, tmp_path):
    before, running = digest(imported_afresh()), imported_afresh()
    (tmp_path / "own_main.py").write_text(SOURCES["own_main.py"] + "EDITED = True\n")
    assert digest(running) == before != digest(imported_afresh())


@dataclass
class Listed:
    lexicons: list
    log: str = field(default="", compare=False)


def test_text_that_names_a_file_stands_for_its_content(tmp_path):
    file = tmp_path / "words.txt"
    things = [Listed([str(file)]), partial(Listed, lexicons=[str(file)]), Listed([], str(file)), str(file)]
    file.write_text("one")
    before = list(map(digest, things))
    file.write_text("three")
    assert [digest(thing) != old for thing, old in zip(things, before, strict=True)] == [
        True,
        True,
        False,
        False,
    ]


@given(st.text(max_size=300))
def test_any_text_is_a_setting_and_describing_twice_changes_nothing(text):
    assert describe(describe(Listed([text]))) == describe(Listed([text])) != describe(Listed([text + "x"]))


@pytest.mark.parametrize("base", [object, Strategy, Backbone])
def test_the_arguments_of_a_plain_init_count(base):
    class Plain(base):
        def __init__(self, width):
            super().__init__(*["some/model"] * (base is Backbone))
            self._width, self.derived = width, object()

    class Forgetful(Plain):
        def __init__(self, depth):
            super().__init__(1)

    assert digest(Plain(1)) == digest(Plain(1)) != digest(Plain(2))
    with pytest.raises(WordLabError, match=r"self\.depth"):
        digest(Forgetful(1))


@pytest.mark.parametrize(
    ("source", "make_job"),
    [
        (SAMPLE_FILE, lambda path: job_and_runner(["experiment=sample", path])[0]),
        (SAMPLES / "complexity_train.tsv", job_of),
    ],
)
def test_data_edited_during_a_job_does_not_rename_the_runs_that_it_needs(source, make_job, tmp_path):
    def needed(job):
        return [need.folder(tmp_path) for need in job.needs()]

    file = Path(shutil.copy(source, tmp_path))
    running = make_job(f"data.path={file}")
    before = needed(running)
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    assert needed(running) == before
    assert set(before).isdisjoint(needed(make_job(f"data.path={file}")))
