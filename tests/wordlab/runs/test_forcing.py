"""force=true never costs the result that is there."""

import itertools
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from tests.toeic_runs import job_and_runner, overrides
from wordlab.launch.outcomes import outcome
from wordlab.launch.point import Point, Work
from wordlab.runs.folder import State, find_runs
from wordlab.runs.job import Cost, Job, Result
from wordlab.runs.runner import Runner


@dataclass
class Counting(Job):
    """Its result is the number of the attempt."""

    task = "toy"
    seed: int = 0
    fault: BaseException | None = None
    word: str = "counting"
    built_on: tuple = ()
    attempts: itertools.count = field(default_factory=lambda: itertools.count(1))

    def settings(self):
        return {}

    def name(self):
        return self.word

    def needs(self):
        return self.built_on

    def labels(self):
        return {}

    def check(self):
        return Cost()

    def run(self, context):
        attempt = next(self.attempts)
        context.write_predictions("only", "test", [{"attempt": attempt}])
        if self.fault:
            raise self.fault
        return Result(attempt, {}, {}, "")


def attempt_in(folder):
    assert folder.state() is State.COMPLETE
    assert folder.read_predictions("only", "test") == [{"attempt": folder.metrics()["score"]}]
    return folder.metrics()["score"]


def forcing(runner):
    return replace(runner, redo_before=time.time())


@pytest.mark.parametrize(("fault", "afterwards"), [(RuntimeError(), 1), (KeyboardInterrupt(), 3)])
def test_the_old_result_outlives_a_failure_and_an_interrupted_redo_is_resumed(tmp_path, fault, afterwards):
    job, runner = Counting(), Runner(tmp_path)
    folder = runner.complete(job)
    with pytest.raises(type(fault)):
        forcing(runner).complete(replace(job, fault=fault))
    assert find_runs(tmp_path) == [folder] and attempt_in(folder) == 1
    assert attempt_in(runner.complete(job)) == afterwards


def test_a_resumed_redo_also_redoes_the_needs_that_it_had_not_reached(tmp_path):
    runner, (first, second, third) = Runner(tmp_path), (Counting(word=word) for word in "abc")
    whole = Counting(built_on=(first, second, third))
    runner.complete(whole)
    with pytest.raises(KeyboardInterrupt):
        forcing(runner).complete(
            replace(whole, built_on=(first, replace(second, fault=KeyboardInterrupt()), third))
        )
    runner.complete(whole)
    assert [attempt_in(runner.folder(job)) for job in (first, second, third, whole)] == [2, 3, 2, 2]


def test_a_failed_redo_is_no_success_in_a_sweep_and_is_mentioned_later(tmp_path, caplog):
    job, runner = Counting(), Runner(tmp_path)
    runner.complete(job)
    with pytest.raises(KeyboardInterrupt):
        forcing(runner).complete(replace(job, fault=KeyboardInterrupt()))
    point = Point(0, (), tmp_path, Work.of(job, runner))
    point.config_file.touch()
    point.note("started")
    with pytest.raises(MemoryError):
        runner.complete(replace(job, fault=MemoryError("no room")))
    assert (outcome(point).state, outcome(point).reason) == ("failed", "MemoryError: no room")
    assert attempt_in(runner.complete(job)) == 1 and "before force=true failed" in caplog.text


def test_a_kill_at_any_point_of_the_swap_loses_nothing_and_mixes_nothing(tmp_path, monkeypatch):
    job, runner, rename = Counting(), Runner(tmp_path), Path.rename
    folder = runner.complete(job)
    (folder.path / "notes.txt").write_text("mine")

    def dying_after(renames):
        def counted(path, target):
            if next(renames, None) is None:
                raise SystemExit
            return rename(path, target)

        return counted

    for renames in itertools.count():
        last = attempt_in(folder)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", dying_after(iter(range(renames))))
            try:
                forcing(runner).complete(job)
                break
            except SystemExit:
                assert folder.state() is not State.COMPLETE
        assert attempt_in(runner.complete(job)) == last + 1
    assert renames > 5 and not folder.redo.path.exists() and (folder.path / "notes.txt").exists()


def test_forcing_works_again_in_one_process(tiny_backbone, tmp_path):
    def created():
        evaluation = ["augment=none", "finetune.epochs=0", "force=true"]
        job, runner = job_and_runner(overrides(tiny_backbone(), tmp_path, *evaluation))
        return runner.complete(job).record()["created"]

    assert created() < created() < created()
