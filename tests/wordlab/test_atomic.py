import errno
import os
import shutil
import stat
from pathlib import Path

import pytest

from wordlab.core.atomic import atomic_path, read_json, write_json
from wordlab.errors import WordLabError


@pytest.fixture(autouse=True)
def modes_bind_root(monkeypatch):
    """Root may write to a read-only file, so answer as for an ordinary owner."""
    real_open = os.open

    def open_as_owner(path, flags, *args, **kwargs):
        writes = flags & (os.O_WRONLY | os.O_RDWR)
        if writes and Path(path).exists() and not Path(path).stat().st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        return real_open(path, flags, *args, **kwargs)

    monkeypatch.setattr(os, "open", open_as_owner)


@pytest.fixture
def flushed_on_windows(monkeypatch):
    """The inodes that were flushed, by an fsync that refuses read-only descriptors."""
    inodes = []

    def fsync(descriptor):
        os.write(descriptor, b"")  # fails as Windows' fsync does, with EBADF
        inodes.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    return inodes


@pytest.fixture
def read_only(tmp_path):
    file = tmp_path / "weights"
    file.write_text("shared")
    file.chmod(0o444)
    return file


def test_a_file_is_flushed_where_that_needs_write_access(tmp_path, flushed_on_windows):
    write_json(tmp_path / "run.json", {"seed": 1})
    assert read_json(tmp_path / "run.json") == {"seed": 1}
    assert flushed_on_windows == [(tmp_path / "run.json").stat().st_ino]


@pytest.mark.parametrize("take", [os.link, shutil.copy2])
def test_a_read_only_file_in_a_folder_stays_as_it_is(tmp_path, flushed_on_windows, read_only, take):
    with atomic_path(tmp_path / "model") as staged:
        (staged / "inner").mkdir(parents=True)
        (staged / "inner/own").write_text("new")
        take(read_only, staged / "weights")
    assert flushed_on_windows == [(tmp_path / "model/inner/own").stat().st_ino]
    assert (tmp_path / "model/inner/own").read_text() == "new"
    for file in (read_only, tmp_path / "model/weights"):
        assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("shared", 0o444)


def test_a_read_only_file_is_flushed_where_the_system_allows_it(tmp_path, read_only, monkeypatch):
    inodes = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: inodes.append(os.fstat(descriptor).st_ino))
    with atomic_path(tmp_path / "copy") as staged:
        shutil.copy2(read_only, staged)
    assert inodes == [(tmp_path / "copy").stat().st_ino]


@pytest.mark.parametrize("mode", [0o644, 0o444], ids=oct)
@pytest.mark.parametrize(("code", "raised"), [(errno.ENOSPC, WordLabError), (errno.EIO, OSError)])
def test_a_flush_that_fails_leaves_what_was_there(tmp_path, monkeypatch, mode, code, raised):
    def fail(_):
        raise OSError(code, os.strerror(code))

    target = tmp_path / "notes.txt"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised), atomic_path(target) as staged:
        staged.write_text("new")
        staged.chmod(mode)
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"
