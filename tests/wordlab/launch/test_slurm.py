import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SLURM = [
    "-m",
    "hydra/launcher=slurm",
    *(
        f"hydra.launcher.{s}"
        for s in ("gpu=null", "cpus_per_device=1", "mem_gb_per_device=2", "poll_seconds=0.3")
    ),
]
EXAMPLE = Path(__file__).parents[3] / "examples/train.sbatch"


def on_slurm(test):
    return pytest.mark.slurm(pytest.mark.slow(test))


def slurm(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout.strip()


def jobs_of(app):
    rows = [line.split(" ", 3) for line in slurm("squeue", "--me", "-h", "-o", "%i %T %r %Z").splitlines()]
    return {job: (state, reason) for job, state, reason, folder in rows if folder == str(app.folder)}


def start_again_now(app, job):
    """Slurm holds a requeued job back for two minutes."""
    app.wait_until(lambda: jobs_of(app)[job][0] == "PENDING")
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")


@pytest.fixture
def cluster(toy):
    yield
    if jobs := jobs_of(toy):
        slurm("scancel", *jobs)


def test_choosing_slurm_never_trains_here(toy):
    assert "no sbatch" in toy.run("-m", "hydra/launcher=slurm", status=1, PATH="").stderr
    assert "Add -m" in toy.run("hydra/launcher=slurm", status=1).stderr
    assert "Add -m" in toy.run("hydra/launcher=submitit_slurm", status=1).stderr
    assert not toy.events()


@on_slurm
def test_a_sweep_runs_on_the_nodes_and_ends_in_the_table(toy, cluster):
    sweep = [*SLURM, "x=1,13", "base=7"]
    first = toy.run(*sweep, status=1)
    assert "Runs: 1 complete, 1 failed." in first.stdout and "CUDA out of memory" in toy.log(1)
    assert [event["x"] for event in toy.events()] == [7, 1, 13]
    assert all(event["SLURM_JOB_ID"] for event in toy.events())
    script = toy.files("hydra/*/1/slurm/*_submission.sh")[0].read_text()
    assert f"--dependency=afterany:{toy.events()[0]['SLURM_JOB_ID']}" in script

    (toy.folder / "mended").touch()
    second = toy.run(*sweep)
    assert second.stderr.count("submitted") == 1 and "Runs: 1 reused, 1 complete." in second.stdout


@on_slurm
def test_a_job_at_its_time_limit_saves_requeues_and_resumes(toy, cluster):
    sweep = toy.start(*SLURM, "gate=open", "force=true")
    toy.wait_until(toy.events)
    job = toy.events()[0]["SLURM_JOB_ID"]
    slurm("scancel", "--signal=USR2", job)  # Slurm's warning of the limit
    start_again_now(toy, job)
    (toy.folder / "open").touch()
    assert "Runs: 1 complete." in toy.finish(sweep).stdout
    assert [(event["SLURM_JOB_ID"], event["resumed"]) for event in toy.events()] == [
        (job, False),
        (job, True),
    ]


@on_slurm
def test_a_queued_run_is_not_submitted_twice_and_a_cancelled_one_stays_so(toy, cluster):
    first = toy.start(*SLURM, "gate=open")
    toy.wait_until(toy.events)
    job = toy.events()[0]["SLURM_JOB_ID"]
    first.send_signal(signal.SIGINT)
    assert f"scancel {job}" in toy.finish(first, 130).stderr

    second = toy.start(*SLURM, "gate=open")
    assert f"already in the queue as Slurm job {job}" in second.stderr.readline()
    slurm("scancel", job)
    assert "CANCELLED" in toy.finish(second, 1).stdout
    assert toy.files("toy/*/saved") and not jobs_of(toy)


@on_slurm
def test_a_job_that_never_begins_says_why(toy, cluster):
    assert "ended as FAILED" in toy.run(*SLURM, "hydra.launcher.setup=[exit 3]", status=1).stdout
    assert "invalid partition" in toy.run(*SLURM, "hydra.launcher.partition=nowhere", status=1).stdout.lower()


@on_slurm
def test_the_sbatch_example_trains_one_run_on_two_tasks(toeic_train, tiny_backbone, cluster):
    app = toeic_train
    options = ["--nodes=1", "--ntasks-per-node=2", "--cpus-per-task=1", "--gres=none", "--output=job.out"]
    job = ["toeic.train", "experiment=sample", "augment=none", f"backbone.name={tiny_backbone()}"]
    job += ["finetune.epochs=1", "finetune.batch_size=64"]
    env = app.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{app.env['PATH']}"}
    slurm("sbatch", *options, str(EXAMPLE), *job, cwd=app.folder, env=env)
    app.wait_until(lambda: not jobs_of(app))
    assert len(app.files("toeic/*/metrics.json")) == 1, (app.folder / "job.out").read_text()
    assert '"ranks": 2' in app.files("toeic/*/environment.json")[0].read_text()
