"""What the commands that made the runs of format 1 do with them today."""

import pytest

from tests.lcp.lcp_runs import config_of
from tests.stored.format1 import COMMANDS, RUNS, stored  # noqa: F401
from tests.toeic_runs import job_and_runner
from wordlab.launch.experiment import prepare
from wordlab.runs.folder import State
from wordlab.runs.old_code import notice

EARLIER_DEFAULTS = ["finetune.patience=null", "augmented.validate_every=1000"]  # of the pair head
PREPARE = {"toeic": job_and_runner, "lcp": lambda words: prepare(config_of(*words))}


def prepared(kind, *more):
    task, overrides = COMMANDS[kind]["task"], COMMANDS[kind]["overrides"]
    return PREPARE[task]([*overrides, *EARLIER_DEFAULTS * (task == "toeic"), *more])


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("kind", sorted(COMMANDS.keys() - {"interrupted"}))
def test_an_old_run_is_named_and_is_used_if_it_is_accepted(kind):
    job, runner = prepared(kind)
    assert not runner.is_done(job)
    assert "an earlier WordLab" in notice(runner.old_runs(job), accepted=False)
    job, runner = prepared(kind, "accept_old_code=true")
    assert runner.is_done(job)
    assert runner.complete(job).metrics()["score"] == RUNS[COMMANDS[kind]["run"]]["score"]


@pytest.mark.usefixtures("stored")
def test_an_interrupted_old_run_is_resumed_if_it_is_accepted_and_says_so(caplog):
    job, runner = prepared("interrupted", "accept_old_code=true")
    with caplog.at_level("INFO"):
        folder = runner.complete(job)
    assert folder.path.as_posix() == COMMANDS["interrupted"]["run"] and folder.state() is State.COMPLETE
    assert "Resuming from step 4 of 9" in caplog.text
    assert any("begun with an earlier WordLab" in flag for flag in folder.metrics()["flags"])
