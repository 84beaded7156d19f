import hashlib
import io
import os
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import nltk
import pytest

from wordlab.errors import WordLabError
from wordlab.io import nltk_data
from wordlab.io.nltk_data import has_nltk, require_nltk

TEXT = "The shipment leaves on Monday."
INDEX, MEMOS = "/index.xml", "/packages/corpora/memos.zip"
NEEDED = {
    "averaged_perceptron_tagger_eng": "taggers",
    "punkt_tab": "tokenizers",
    **dict.fromkeys(["wordnet", "brown", "abc"], "corpora"),
}


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Repository(Handler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.reply(200 if body else 404, body[:40] if self.path in self.server.cut else body, len(body))


class Proxy(Handler):
    """It reaches the test's own repository, whatever host it is asked for."""

    def do_GET(self):
        self.server.requests.append(path := urlsplit(self.path).path)
        connection = HTTPConnection(*self.server.repository.server_address)
        connection.request("GET", path)
        with connection.getresponse() as response:
            length = int(response.headers["Content-Length"])
            self.reply(response.status, response.read(length), length)
        connection.close()


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def zipped(name, text=TEXT):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"{name}/january/first.txt"), text)
    return content.getvalue()


def offer_memos(mirror, content, unzip=1):
    mirror.files[MEMOS] = content
    mirror.files[INDEX] = (
        f'<nltk_data><packages><package id="memos" subdir="corpora" unzip="{unzip}" size="{len(content)}" '
        f'unzipped_size="{len(TEXT)}" url="{mirror.url}{MEMOS}" '
        f'checksum="{hashlib.md5(content).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(content).hexdigest()}"/></packages><collections/></nltk_data>'
    ).encode()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """NLTK's repository, with one small corpus in its index."""
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(nltk.data, "path", [])
    with serving(Repository) as server:
        server.files, server.cut = {}, set()
        offer_memos(server, zipped("memos"))
        monkeypatch.setattr(nltk_data, "REPOSITORY", server.url)
        yield server


@pytest.fixture
def proxy(mirror, monkeypatch):
    with serving(Proxy) as server:
        server.repository = mirror
        monkeypatch.setenv("HTTP_PROXY", server.url)
        yield server


@pytest.fixture(params=[0o022, 0o002, 0o000], ids=oct)
def umask(request):
    before = os.umask(request.param)
    yield
    os.umask(before)


def read_memo(package="corpora/memos"):
    with nltk.data.find(f"{package}/january/first.txt").open() as stream:
        return stream.read().decode()


@pytest.mark.parametrize("unzip", [0, 1])
def test_a_missing_package_is_downloaded_where_nltk_reads_it(mirror, umask, tmp_path, unzip):
    offer_memos(mirror, zipped("memos"), unzip)
    require_nltk("memos")
    assert read_memo("corpora/memos" if unzip else "corpora/memos.zip/memos") == TEXT
    kept = [path.name for path in tmp_path.glob("cache/nltk/*/nltk_data/**/*.*")]
    assert kept == ["first.txt" if unzip else "memos.zip"]


def test_a_corpus_comes_through_a_proxy(proxy):
    require_nltk("memos")
    assert read_memo() == TEXT
    assert proxy.requests == [INDEX, MEMOS]


@pytest.mark.parametrize(("name", "kind"), NEEDED.items())
def test_wordlabs_own_packages_must_have_the_pinned_hash(mirror, proxy, monkeypatch, name, kind):
    path, pinned = f"/packages/{kind}/{name}.zip", nltk_data.PINNED[name]
    mirror.files[path] = zipped(name)
    with pytest.raises(WordLabError, match=f"not {pinned.sha256}"):
        require_nltk(name)
    assert not has_nltk(name)

    sha256 = hashlib.sha256(zipped(name)).hexdigest()
    monkeypatch.setitem(nltk_data.PINNED, name, pinned._replace(sha256=sha256))
    require_nltk(name)
    assert has_nltk(name)
    assert proxy.requests == [path, path]


def test_the_address_is_a_commits_since_a_branch_would_move_away_from_the_hashes():
    assert re.fullmatch(r"https://.*/[0-9a-f]{40}", nltk_data.REPOSITORY)


def test_a_later_process_finds_the_download(mirror):
    require_nltk("memos")
    nltk.data.path.clear()
    assert has_nltk("memos")
    assert read_memo() == TEXT
    assert mirror.requests == [INDEX, MEMOS]


def test_jobs_that_start_together_download_once(mirror):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(require_nltk, ["memos"] * 4))
    assert mirror.requests == [INDEX, MEMOS]


def test_a_zipped_package_on_nltks_path_is_used(mirror, tmp_path):
    (tmp_path / "corpora").mkdir(mode=0o700)
    (tmp_path / "corpora/memos.zip").touch(mode=0o600)
    (tmp_path / "corpora/memos.zip").write_bytes(zipped("memos"))
    nltk.data.path.append(str(tmp_path))
    require_nltk("memos")
    assert mirror.requests == []


def test_has_nltk_needs_every_package_and_never_downloads(mirror):
    assert not has_nltk("memos")
    assert mirror.requests == []
    require_nltk("memos")
    assert not has_nltk("memos", "letters")


@pytest.mark.filterwarnings("ignore:NLTK will not read")
def test_a_download_that_became_group_writable_is_usable_again(mirror, tmp_path):
    require_nltk("memos")
    for path in (tmp_path / "cache").rglob("*"):
        path.chmod(path.stat().st_mode | 0o020)
    require_nltk("memos")
    assert read_memo() == TEXT


FAULTS = {
    "its SHA-256 is": lambda mirror: mirror.files.update({MEMOS: zipped("memos", TEXT.upper())}),
    "memos.zip: .*broken": lambda mirror: mirror.cut.add(MEMOS),
    "index.xml: .*broken": lambda mirror: mirror.cut.add(INDEX),
    "404": lambda mirror: mirror.files.pop(MEMOS),
    "not NLTK's index": lambda mirror: mirror.files.update({INDEX: b"Sign in to use this network."}),
    "not a zip": lambda mirror: offer_memos(mirror, TEXT.encode()),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(mirror, proxy, tmp_path, cause):
    FAULTS[cause](mirror)
    with pytest.raises(WordLabError, match=cause) as raised:
        require_nltk("memos")
    assert f"{mirror.url}{MEMOS} so that it becomes ~/nltk_data/corpora/memos" in str(raised.value)
    assert not has_nltk("memos")
    assert {path.name for path in (tmp_path / "cache/nltk").glob("*/*")} <= {"lock"}

    mirror.cut.clear()
    offer_memos(mirror, zipped("memos"))
    require_nltk("memos")
    assert read_memo() == TEXT


@pytest.mark.parametrize("name", ["letters", "../memos", ""])
def test_an_unknown_name_is_an_error(mirror, name):
    with pytest.raises(WordLabError, match="package"):
        require_nltk(name)


@pytest.mark.nltk_data
def test_the_real_packages_are_found():
    assert has_nltk(*NEEDED)
