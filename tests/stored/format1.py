"""The runs of format 1, which build.py made, for any test to use.

Their lexical members hold copies of the lexicon, under the terms in lcp/lexical/CREDITS.md.
"""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).with_name("format1.tar.xz")
MANIFEST = json.loads(Path(__file__).with_name("format1.json").read_bytes())

# By kind: the task, the overrides, and the run's folder. All paths are relative to the unpacked archive.
COMMANDS = MANIFEST["commands"]
# By folder, with the runs that those commands needed: the state, the score, and each model's answers.
RUNS = MANIFEST["runs"]


@dataclass(frozen=True)
class Stored:
    root: Path  # has backbones/, data/ and runs/

    @classmethod
    def unpack(cls, root):
        with tarfile.open(ARCHIVE) as archive:
            archive.extractall(root, filter="data")
        return cls(root)

    def run(self, kind):
        return self.root / COMMANDS[kind]["run"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy that the test may change. It is the working directory, as for the commands that made it."""
    copy = Stored.unpack(tmp_path / "stored")
    monkeypatch.chdir(copy.root)
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    return copy
