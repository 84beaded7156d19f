"""NLTK's tagger, WordNet and corpora: found on NLTK's own path, or downloaded once.

NLTK's own downloader is not used, since from 3.10 it refuses to go through a proxy.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from filelock import FileLock

from wordlab.core.atomic import atomic_path, remove, remove_unfinished
from wordlab.core.cache import cache_folder
from wordlab.errors import WordLabError
from wordlab.io.download import download


class Package(NamedTuple):
    sha256: str
    unzip: bool = True  # as NLTK's index has it: some readers need real files


REPOSITORY = "https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a"
# From that commit's index.xml, where any other corpus is looked up.
PINNED = {
    "abc": Package("129bb6001beb828049a90a59b7dd3c2f0594a47012e48fc5177dfae38e658565"),
    "averaged_perceptron_tagger_eng": Package(
        "6025f530624335c67d6547d44757b357b4e79bae030a0383e9887a92c1718f0b"
    ),
    "brown": Package("9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6"),
    "punkt_tab": Package("e57f64187974277726a3417ca6f181ec5403676c717672eef6a748a7b20e0106"),
    "wordnet": Package("cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59", unzip=False),
}
_NOT_CORPORA = {"averaged_perceptron_tagger_eng": "taggers", "punkt_tab": "tokenizers"}


def has_nltk(*names: str) -> bool:
    """Whether NLTK can load all of these packages in this process. Never downloads."""
    return all(_find(name) for name in names)


def require_nltk(*names: str) -> None:
    """Make these packages loadable in this process, downloading those that are missing."""
    for name in names:
        if _find(name):
            continue
        try:
            _install(name)
        except (OSError, ValueError, BadZipFile) as error:
            raise WordLabError(
                f"NLTK's package {name} is missing, and could not be downloaded:\n{error}\n"
                f"Unzip {_url(name)} so that it becomes "
                f"~/nltk_data/{_resource(name)}, or set NLTK_DATA to a folder that has it. NLTK reads "
                "only files that you or root own and nobody else can write (chmod -R go-w ~/nltk_data), "
                "and no links to them."
            ) from error


def _resource(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise WordLabError(f"{name!r} is not the name of an NLTK package. Use one such as brown or abc.")
    return f"{_NOT_CORPORA.get(name, 'corpora')}/{name}"


def _url(name: str) -> str:
    return f"{REPOSITORY}/packages/{_resource(name)}.zip"


def _private_root(name: str) -> Path:
    # NLTK refuses another account's files, and a whole group may share one cache.
    account = os.geteuid() if os.name == "posix" else "user"
    return cache_folder().resolve() / "nltk" / f"{name}-{account}" / "nltk_data"


def _find(name: str) -> bool:
    import nltk.data

    resource, root = _resource(name), _private_root(name)
    if root.is_dir() and str(root) not in nltk.data.path:
        nltk.data.path.append(str(root))
    try:
        nltk.data.find(f"{resource}/")  # with the slash, a package that is still zipped is found too
    except LookupError:
        return False
    return True


def _install(name: str) -> None:
    root = _private_root(name)
    root.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root.parent / "lock"):
        if _find(name):
            return
        remove_unfinished(root.parent)
        remove(root)  # if there is one, NLTK has just refused it
        with atomic_path(root) as staged:
            staged.mkdir(mode=0o700)
            _fill(staged, name)
        if not _find(name):
            raise ValueError(f"  NLTK does not accept {root / _resource(name)}")


def _fill(root: Path, name: str) -> None:
    package = PINNED.get(name) or _look_up(name, root / "index.xml")
    archive = root / f"{_resource(name)}.zip"
    archive.parent.mkdir()
    download([_url(name)], archive, package.sha256)
    if package.unzip:
        with ZipFile(archive) as zipped:
            zipped.extractall(archive.parent)
        archive.unlink()
    # NLTK refuses what a group may write to, and that is the umask of many clusters.
    for path in root.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)


def _look_up(name: str, index: Path) -> Package:
    url = f"{REPOSITORY}/index.xml"
    download([url], index, sha256=None)
    try:
        entries = ElementTree.parse(index).iterfind("packages/package[@subdir='corpora'][@sha256_checksum]")
    except ElementTree.ParseError as error:
        raise ValueError(f"  {url}: what came is not NLTK's index ({error})") from error
    index.unlink()
    for entry in entries:
        if entry.get("id") == name:
            return Package(entry.attrib["sha256_checksum"], unzip=entry.get("unzip") != "0")
    raise ValueError(f"  {url} lists no corpus of that name. Check its spelling.")
