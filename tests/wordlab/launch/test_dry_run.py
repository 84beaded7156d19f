import re

import pytest


def test_a_dry_run_counts_what_is_left_and_a_shared_run_once(toy):
    toy.run("x=1", "base=7")
    runs = toy.files("toy/*")
    result = toy.run("-m", "base=7,8", "x=1,2", "dry_run=true")
    assert re.findall(r"^\d +base=\d x=\d +(\w+) +([\d,]*)", result.stdout, re.MULTILINE) == [
        ("complete", ""),
        ("missing", "200"),
        ("missing", "900"),
        ("missing", "1,000"),
    ]
    assert "Runs to do: 4, with at most 1,300 steps. They keep 4.00MB" in result.stdout
    assert toy.files("toy/*") == runs and len(toy.events()) == 2


@pytest.mark.parametrize(
    "launcher",
    ["slurm", *(pytest.param(name, marks=pytest.mark.slow) for name in ("local", "basic", "submitit_slurm"))],
)
def test_every_job_that_cannot_work_is_named_and_nothing_is_started(toy, launcher):
    sweep = ["-m", "ending=bad_config,bad_data,well", f"hydra/launcher={launcher}", "dry_run=true"]
    result = toy.run(*sweep, status=1, PATH="")
    assert "#0 cannot work: ending must be another.\n#1 cannot work: The data has no rows." in result.stdout
    assert "Runs to do: 1, with at most 100 steps." in result.stdout
    assert not toy.files("toy") and not toy.files("**/*.sh")


def test_a_dry_run_of_one_job(toy):
    assert "Runs to do: 2, with at most 800 steps." in toy.run("base=7", "dry_run=true").stdout
    assert "The data has no rows." in toy.run("ending=bad_data", "dry_run=true", status=1).stdout
    assert not toy.files("toy")
