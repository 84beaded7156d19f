"""A MkDocs hook for links that leave docs/, such as ../toeic/recipe.py.

They work on GitHub as they are. For the site, each file or folder that they name becomes a page under
repository/. A missing one gets no page, so the strict build fails on the link.
"""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
_SECTION = "repository/"
_ALWAYS = ["README.md", "CHANGELOG.md"]  # so that their links are checked too
# Code comes first, so that what only looks like a link in it is passed over.
_LINK = re.compile(r"(`+)[\s\S]*?\1|(?:(?<=\]\()|(?<=src=\"))(?P<target>[\w./-]+)(?=[#)\"])")


def on_files(files: Files, config: Any) -> Files:
    waiting = [*_ALWAYS]
    for page in files.documentation_pages():
        waiting += _linked(page.content_string, f"docs/{page.src_uri}")
    while waiting:
        path = waiting.pop()
        if (ROOT / path).exists() and not files.get_file_from_path(_uri(path)):
            files.append(File.generated(config, _uri(path), content=_shown(path)))
            if path.endswith(".md"):
                waiting += _linked(_shown(path), path)
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    uri = page.file.src_uri
    origin = uri.removeprefix(_SECTION) if uri.startswith(_SECTION) else f"docs/{uri}"

    def redirected(link: re.Match[str]) -> str:
        if not link["target"]:
            return link[0]
        return posixpath.relpath(_uri(_path(link["target"], origin)), posixpath.dirname(uri) or ".")

    return _LINK.sub(redirected, markdown)


def _linked(markdown: str, origin: str) -> Iterator[str]:
    return (_path(link["target"], origin) for link in _LINK.finditer(markdown) if link["target"])


def _path(target: str, origin: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), target))


def _uri(path: str) -> str:
    """A path of the repository, as MkDocs knows it."""
    if path.startswith("docs/") and not path.startswith("docs/hooks"):
        return path.removeprefix("docs/")
    return _SECTION + path.lstrip(".").removesuffix(".md") + ".md"  # MkDocs hides what starts with a dot


def _shown(path: str) -> str:
    file = ROOT / path
    if file.is_dir():
        text = "\n".join(sorted(one.name for one in file.iterdir() if one.name != "__pycache__"))
    else:
        text = file.read_text(encoding="utf-8")
    if file.suffix == ".md":
        return text
    language = {".py": "python", ".yaml": "yaml"}.get(file.suffix, "text")
    return f"# {path}\n\n`````{language}\n{text}\n`````\n"
