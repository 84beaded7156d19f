import os
import time

import pytest
from filelock import FileLock

from tests.reports import ask, command, start
from wordlab.cli import main
from wordlab.core.cache import cache_folder, cached, used_by
from wordlab.runs.cleanup import plan_cleanup
from wordlab.runs.disk import space_freed, space_taken
from wordlab.runs.folder import RunFolder

EVERYTHING = ["failed", "checkpoints", "caches", "debug"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def root(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def runs(root, capsys):
    def call(*arguments, folder=root):
        assert main(["runs", str(folder), *arguments]) == 0
        return capsys.readouterr().out

    return call


def plain(root, seed=0, **more):
    return ask("toeic", root, "augment=none", f"seed={seed}", **more)


def fail(folder):
    folder.metrics_file.unlink(missing_ok=True)
    folder.error_file.write_text("Out of memory\n")
    return folder


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def checkpoint(folder, days):
    folder.checkpoints.mkdir()
    (file := folder.checkpoints / "finetune.ckpt").write_bytes(bytes(5000))
    age(file, days)
    return file


def entry(name, days, user=None):
    def build():
        return cached("tokens", name, lambda folder: (folder / "file").write_text("tokens"))

    if user:
        with used_by(user.path):
            build()
    content = build()
    for path in content.parent.iterdir():
        age(path, days)
    return content


def test_the_list_has_states_and_only_the_settings_that_differ(root, runs):
    ask("lcp", root, "train.weight_decay=0.1", score=0.25)
    fail(ask("lcp", root, "train.weight_decay=0.2"))
    lines = [" ".join(line.split()) for line in runs().splitlines() if "ensemble" in line]
    assert {line.split()[1]: line.partition("B ")[2] for line in lines} == {
        "complete": "train.weight_decay=0.1",
        "failed": "train.weight_decay=0.2",
    }
    assert runs().count("complete, part") == 8


def test_nothing_goes_without_yes_and_no_result_with_it(root, runs):
    complete, interrupted, failed = plain(root), plain(root, 1, score=None), fail(plain(root, 2))
    debugging = plain(root / ".debug")
    before = set(root.rglob("*"))
    assert str(failed.path) in runs("--remove", *EVERYTHING) and set(root.rglob("*")) == before
    runs("--remove", "failed", "--yes")
    assert set(failed.path.parent.iterdir()) == {complete.path, interrupted.path} and debugging.path.exists()
    runs("--remove", *EVERYTHING, "--yes", "--older-than", "0")
    assert complete.metrics_file.exists() and interrupted.record_file.exists() and not debugging.path.exists()


def test_a_failed_run_goes_only_with_all_that_need_it(root, runs):
    second = ask("toeic", root, score=None)
    first = fail(RunFolder(second.path.with_name(second.record()["needs"][0])))
    for folder in (root, first.path):
        assert f"{second.path.name} builds on it" in runs("--remove", "failed", "--yes", folder=folder)
    assert first.record_file.exists()
    fail(second)
    runs("--remove", "failed", "--yes")
    assert not first.path.exists() and not second.path.exists()


@pytest.mark.parametrize("way", ["from another working folder", "through a link"])
def test_a_failed_run_that_another_started_from_stays(root, runs, way):
    failed = fail(plain(root))
    (link := root.parent / "link").symlink_to(failed.path)
    path = link if way == "through a link" else f"elsewhere/toeic/{failed.path.name}"
    start(command("toeic", "experiment=sample")[0], root / "later", f"init_from: {path}/model/augmented")
    assert "builds on it" in runs("--remove", "failed", "--yes") and failed.record_file.exists()


def test_a_damaged_run_may_build_on_any(root, runs):
    failed = fail(plain(root))
    plain(root, 1).record_file.write_text("{")
    assert "cannot be read" in runs("--remove", "failed", "--yes") and failed.record_file.exists()


def test_a_failed_redo_goes_and_the_result_stays(root, runs):
    folder = plain(root)
    folder.redo.path.mkdir()
    folder.redo.record_file.write_bytes(folder.record_file.read_bytes())
    fail(folder.redo)
    runs("--remove", "failed", "--yes")
    assert folder.metrics_file.exists() and not folder.redo.path.exists()


def test_a_checkpoint_is_old_if_its_run_is_complete_or_long_left(root, runs):
    spent, left = checkpoint(plain(root), 0), checkpoint(plain(root, 1, score=None), 15)
    recent, of_failed = checkpoint(plain(root, 2, score=None), 13), checkpoint(fail(plain(root, 3)), 1)
    assert "free 10.0kB" in runs("--remove", "checkpoints", "failed")
    runs("--remove", "checkpoints", "failed", "--yes")
    assert [file.exists() for file in (spent, left, recent, of_failed)] == [False, False, True, True]


def test_nothing_of_a_running_job_goes(root, runs):
    running = fail(ask("toeic", root))  # as a job finds it, the moment it has the lock
    first = fail(RunFolder(running.path.with_name(running.record()["needs"][0])))
    files = [checkpoint(running, 99), checkpoint(first, 99), entry("its own", 99, running)]
    with FileLock(running.lock_file):
        runs("--remove", *EVERYTHING, "--yes")
    assert all(file.exists() for file in files)


def test_what_a_job_takes_up_after_the_plan_stays(root):
    locked, finished = fail(plain(root)), fail(plain(root, 1))
    content = entry("wanted again", 99)
    plan = plan_cleanup(root, EVERYTHING, days=14)
    finished.metrics_file.write_text("{}")
    entry("wanted again", 0)
    with FileLock(locked.lock_file):
        assert [removal.carry_out() for removal in plan.removals] == [False] * 3
    assert content.exists() and locked.record_file.exists() and finished.record_file.exists()


def test_a_cache_entry_stays_while_it_is_recent_or_any_unfinished_run_has_used_it(root, runs):
    elsewhere = plain(root.parent / "other runs", score=None)
    entries = [entry("a", 15), entry("b", 15, plain(root)), entry("c", 13), entry("d", 99, elsewhere)]
    download = cache_folder() / "data" / "toeic" / "bank.json"
    download.parent.mkdir(parents=True)
    download.touch()
    age(download, 99)
    runs("--remove", "caches", "--yes")
    assert [path.exists() for path in [*entries, download]] == [False, False, True, True, True]
    assert (entry("a", 0) / "file").read_text() == "tokens"


def test_a_file_with_two_names_counts_once_and_is_freed_with_the_last(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    for folder in (one, other):
        folder.mkdir()
        (folder / "own").write_bytes(bytes(10))
    (one / "model").write_bytes(bytes(1000))
    (other / "model").hardlink_to(one / "model")
    assert [space_taken([one]), space_taken([one, other])] == [1010, 1020]
    assert [space_freed([one]), space_freed([one, other])] == [10, 1020]
