import json
import re
import signal

import psutil
import pytest

TWO_AT_ONCE = "hydra.launcher.cpu_jobs=2"


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_failures_are_isolated_and_a_second_sweep_does_only_what_is_missing(toy):
    sweep = ["-m", "ending=raises,killed,bad_config,well", "hydra.sweeper.max_batch_size=2"]
    first = toy.run(*sweep, status=1)
    assert re.findall(r"^\d +ending=(\w+) +(\w+)", first.stdout, re.MULTILINE) == [
        ("raises", "failed"),
        ("killed", "interrupted"),
        ("bad_config", "failed"),
        ("well", "complete"),
    ]
    assert "#0 failed: RuntimeError: CUDA out of memory" in first.stdout
    assert "Traceback" in toy.log(0) and "SIGKILL" in toy.log(1) and "must be another" in toy.log(2)
    assert "Traceback" not in first.stderr and "#3 ending=well: started" in first.stderr
    assert len({event["pid"] for event in toy.events()}) == 3

    (toy.folder / "mended").touch()
    second = toy.run("-m", "ending=raises,killed,well")
    assert "Runs: 2 complete, 1 reused." in second.stdout
    assert second.stderr.count("started") == 2 and len(toy.events()) == 5


@pytest.mark.slow
def test_equal_points_and_shared_needs_run_once_also_when_forced(toy):
    sweep = ["-m", "x=1,2", "ignored=0,1", "base=7", TWO_AT_ONCE]
    result = toy.run(*sweep)
    assert result.stderr.count("started") == 2 and "same as #2" in result.stdout
    assert sorted(event["x"] for event in toy.events()) == [1, 2, 7]
    toy.run(*sweep, "force=true")
    assert sorted(event["x"] for event in toy.events()) == [1, 1, 2, 2, 7, 7]


def test_awkward_text_and_an_outside_grid_reach_the_jobs(toy):
    texts = ["a, b=[c] 'd' é #: \\", "${seed}"]
    own = toy.folder / "my [configs]/experiment/grid.yaml"
    own.parent.mkdir(parents=True)
    params = {"text": "\"a, b=[c] 'd' é #: \\\\\""}
    grid = {"hydra": {"mode": "MULTIRUN", "sweeper": {"params": params}}}
    own.write_text("# @package _global_\n" + json.dumps(grid))
    sweep = ["--config-dir", "my [configs]", "experiment=grid", "output_dir='~/r (1)'"]
    toy.run(*sweep, HOME=str(toy.folder))
    toy.run(*sweep, r"text='\${seed}'", HOME=str(toy.folder))
    assert sorted(event["text"] for event in toy.events()) == sorted(texts)
    assert len(list((toy.folder / "r (1)").glob("toy/*/metrics.json"))) == 2
    assert not (toy.folder / "~").exists()


def test_jobs_take_free_groups_of_the_visible_gpus(toy):
    # Two jobs must run side by side to get past `meet`.
    result = toy.run("-m", "x=1,2,3", "meet=2", CUDA_VISIBLE_DEVICES="5,3")
    gpus = {event["x"]: event["CUDA_VISIBLE_DEVICES"] for event in toy.events()}
    assert (gpus[1], gpus[2]) == ("5", "3") and gpus[3] in ("5", "3")
    assert result.stderr.index("complete") < result.stderr.index("x=3: started")

    refused = toy.run("-m", "x=4", "trainer.devices=3", status=1, CUDA_VISIBLE_DEVICES="5,3")
    assert "needs 3 GPUs, and 2 are visible" in refused.stdout


@pytest.mark.slow
def test_a_job_that_would_wait_for_a_shared_run_gives_way(toy):
    result = toy.run("-m", "base=7,8", "x=1,2", TWO_AT_ONCE)
    assert re.findall(r"#(\d) .*started", result.stderr)[:2] == ["0", "2"]


@pytest.mark.parametrize(
    "stop",
    [signal.SIGINT, *(pytest.param(s, marks=pytest.mark.slow) for s in (signal.SIGTERM, signal.SIGHUP))],
)
def test_a_stopped_sweep_saves_and_leaves_no_process(toy, stop):
    sweep = toy.start("-m", "x=1,2,3", "gate=open", TWO_AT_ONCE)
    toy.wait_until(lambda: len(toy.events()) == 2)
    sweep.send_signal(stop)
    result = toy.finish(sweep, 128 + stop)
    assert "Runs: 2 interrupted, 1 not started." in result.stdout
    assert len(toy.files("toy/*/saved")) == 2
    toy.wait_until(
        lambda: not any(is_alive(event[key]) for event in toy.events() for key in ("pid", "helper"))
    )


@pytest.mark.slow
def test_a_job_that_ignores_the_request_is_killed(toy):
    sweep = toy.start("-m", "ending=deaf", "gate=open", "hydra.launcher.save_seconds=0.2")
    toy.wait_until(toy.events)
    sweep.terminate()
    toy.finish(sweep, 143)
    assert not is_alive(toy.events()[0]["pid"])


@pytest.mark.slow
def test_a_wrong_launcher_setting_is_refused(toy):
    result = toy.run("-m", "hydra.launcher.jobs_per_gpu=0", status=1)
    assert "must be 1 or more" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.slow
def test_a_second_ctrl_c_does_not_wait(toy):
    sweep = toy.start("-m", "ending=deaf", "gate=open", "hydra.launcher.save_seconds=9999")
    toy.wait_until(toy.events)
    sweep.send_signal(signal.SIGINT)
    assert "started" in sweep.stderr.readline() and "Stopping" in sweep.stderr.readline()
    sweep.send_signal(signal.SIGINT)
    toy.finish(sweep, 130)
    assert not is_alive(toy.events()[0]["pid"])


def test_the_apps_main_runs_once_for_each_job(toy):
    toy.run("-m", "x=1,2")
    assert sorted((toy.folder / "mains").read_text().split()) == ["1", "2"]
