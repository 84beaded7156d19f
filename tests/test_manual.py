"""The hooks that build the manual. `make docs` builds the whole of it."""

import dataclasses
import re
import runpy
import shutil
from pathlib import Path

import pytest
import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from lcp.members.transformer import Recipe
from wordlab.training.settings import Runtime

CHECKOUT = Path(__file__).parents[1]
REFERENCE = runpy.run_path(str(CHECKOUT / "docs/hooks/reference.py"))


def test_the_reference_describes_the_main_keys():
    def keys(file, below=None):
        config = yaml.safe_load((CHECKOUT / "conf" / file).read_text(encoding="utf-8"))
        return [key for key in (config[below] if below else config) if not key.startswith("_")]

    expected = {
        "trainer": [field.name for field in dataclasses.fields(Runtime)],
        "train": [field.name for field in dataclasses.fields(Recipe)],
        "finetune": keys("toeic/config.yaml", "finetune"),
        "data": keys("toeic/data/paper.yaml") + keys("lcp/data/complex.yaml"),
        "hydra.launcher": keys("common/hydra/launcher/slurm.yaml") + keys("common/hydra/launcher/local.yaml"),
    }
    described = set(re.findall(r"^\| `(\S+)` \|", "\n".join(REFERENCE["config_keys"]()), re.MULTILINE))
    assert {f"{group}.{key}" for group, own in expected.items() for key in own} - described == set()


def test_the_reference_has_the_tools_options_and_the_signatures():
    assert "--label-range LOW HIGH" in "".join(REFERENCE["commands"]())
    assert "def load(cls, model: str | Path | None=None) -> Solver:" in "".join(REFERENCE["api"]())


@pytest.mark.parametrize(
    ("page", "readme", "builds"),
    [
        ("[`a.py`](../a.py), [here](#top) and `[code](gone.md)`", "[top](docs/index.md#top)", True),
        ("[`gone.py`](../gone.py)", "", False),
        ("[gone](gone.md)", "", False),
        ("[gone](index.md#gone)", "", False),
        ("", "[gone](docs/index.md#gone)", False),
        ("", "[gone](gone.py)", False),
    ],
)
def test_a_broken_link_fails_the_build(tmp_path, page, readme, builds):
    shutil.copytree(CHECKOUT / "docs/hooks", tmp_path / "docs/hooks")
    shutil.copy(CHECKOUT / "mkdocs.yml", tmp_path)
    for name, text in {"docs/index.md": f"# Top\n\n{page}", "README.md": readme, "a.py": "a = 1"}.items():
        (tmp_path / name).write_text(text)
    config = load_config(str(tmp_path / "mkdocs.yml"), nav=["index.md"], extra_css=[])
    if builds:
        build(config)
        assert 'href="repository/a.py.html"' in (tmp_path / "site/index.html").read_text()
    else:
        with pytest.raises(Abort):
            build(config)
