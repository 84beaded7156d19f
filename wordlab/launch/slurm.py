"""Running a sweep's jobs on Slurm, through submitit. States come from squeue: not every site has sacct."""

import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import submitit

from wordlab.core.inputs import json_hash
from wordlab.errors import WordLabError
from wordlab.io.command import tell
from wordlab.launch.outcomes import announce, announce_end
from wordlab.launch.point import Point
from wordlab.launch.process import POLL_SECONDS, Command, catching
from wordlab.launch.slurm_task import run_task
from wordlab.runs.folder import RunFolder

_GONE = "GONE"  # Slurm forgets a job some minutes after its end
_ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "PREEMPTED", "NODE_FAIL"}
_ENDED |= {"BOOT_FAIL", "DEADLINE", _GONE}
_FILE_SYSTEM_LAG = 90  # seconds: NFS may hide another node's new file for a minute


@dataclass(frozen=True)
class SlurmExecutor:
    """conf/common/hydra/launcher/slurm.yaml explains the fields."""

    partition: str | None
    account: str | None
    qos: str | None
    constraint: str | None
    gpu: str | None
    cpus_per_device: int
    mem_gb_per_device: int | None
    timeout_min: int
    save_seconds: int
    max_requeues: int
    poll_seconds: float
    setup: list[str] = field(default_factory=list)
    sbatch: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Slurm may send its warning a minute early.
        if 60 * self.timeout_min <= self.save_seconds + 60:
            raise WordLabError(
                "hydra.launcher.timeout_min leaves no time to train: "
                "it must exceed hydra.launcher.save_seconds by more than a minute."
            )

    def run(self, commands: Mapping[Point, Command], jobs: int) -> int | None:
        """Return when all have ended, or with the signal that ended the wait. The jobs outlive it."""
        if not shutil.which("sbatch"):
            raise WordLabError(
                "There is no sbatch here. Use a login node, or leave out hydra/launcher=slurm."
            )
        with catching(signal.SIGINT, signal.SIGTERM) as caught:
            ids = self._submit_all(commands, caught)
            self._watch(ids, caught)
        if ids:
            tell("The jobs go on, and the same command watches them again.")
            tell(f"To end them: scancel {' '.join(ids.values())}")
        return caught[0] if caught else None

    def _submit_all(self, commands: Mapping[Point, Command], caught: list[int]) -> dict[Point, str]:
        queued = {name: job_id for job_id, (state, name) in _squeue().items() if state not in _ENDED}
        ids: dict[Point, str] = {}
        trained_by: dict[RunFolder, str] = {}
        for point, command in commands.items():
            if caught:
                break
            pending = point.pending()
            if _job_name(point) in queued:
                ids[point] = queued[_job_name(point)]
                event = f"already in the queue as Slurm job {ids[point]}"
            else:
                # Waiting in the queue for a shared run costs nothing, and waiting on a node costs a GPU.
                after = sorted({trained_by[run] for run in pending if run in trained_by})
                try:
                    ids[point] = self._submit(point, command, after)
                except submitit.core.utils.FailedJobError as error:
                    point.refuse(f"Slurm refused the job: {' '.join(str(error).split())}")
                    announce_end(point)
                    continue
                event = f"submitted as Slurm job {ids[point]}, log {point.log_file}"
            point.state_in_queue = "queued"
            announce(point, event)
            trained_by = dict.fromkeys(pending, ids[point]) | trained_by
        return ids

    def _submit(self, point: Point, command: Command, after: list[str]) -> str:
        devices = point.runtime.devices
        executor = submitit.SlurmExecutor(point.directory.absolute() / "slurm")
        executor.update_parameters(
            job_name=_job_name(point),
            partition=self.partition,
            account=self.account,
            qos=self.qos,
            constraint=self.constraint,
            gres=f"{self.gpu}:{devices}" if self.gpu and point.runtime.accelerator != "cpu" else None,
            ntasks_per_node=1,  # the job starts its own ranks
            cpus_per_task=self.cpus_per_device * devices,
            mem=f"{self.mem_gb_per_device * devices}G" if self.mem_gb_per_device else None,
            time=self.timeout_min,
            signal_delay_s=self.save_seconds,
            dependency="afterany:" + ":".join(after) if after else None,
            setup=self.setup,
            stderr_to_stdout=True,
            # Some releases of srun do not inherit this from sbatch.
            srun_args=[f"--cpus-per-task={self.cpus_per_device * devices}"],
            additional_parameters={"requeue": True, **self.sbatch},
        )
        return executor.submit(run_task, command, self.save_seconds, self.max_requeues).job_id

    def _watch(self, ids: dict[Point, str], caught: list[int]) -> None:
        """Take each job out of `ids` as it ends."""
        while ids and not caught:
            try:
                listed = _squeue()
            except WordLabError as error:  # a busy or restarting controller
                tell(f"{error} Trying again.")
            else:
                for point, job_id in list(ids.items()):
                    state = listed.get(job_id, (_GONE, ""))[0]
                    if state in _ENDED:
                        _end(point, ids.pop(point), state, caught)
                    elif state in ("RUNNING", "PENDING"):
                        _progress(point, "running" if state == "RUNNING" else "queued")
            _wait(self.poll_seconds, until=lambda: bool(caught or not ids))


def _progress(point: Point, state: str) -> None:
    if state != point.state_in_queue:
        point.state_in_queue = state
        announce(point, "started" if state == "running" else "requeued")


def _end(point: Point, job_id: str, state: str, caught: list[int]) -> None:
    point.state_in_queue = ""
    if state == "COMPLETED":
        _wait(_FILE_SYSTEM_LAG, until=lambda: bool(caught or not point.pending()))
        point.ended(0)
    elif state not in ("FAILED", _GONE) or not point.log_file.exists():
        point.note(f"Slurm job {job_id} ended as {state}. Slurm's own output is in the job's slurm/ folder.")
    announce_end(point)


def _wait(seconds: float, until: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not until():
        time.sleep(POLL_SECONDS)


def _squeue() -> dict[str, tuple[str, str]]:
    """The state and name of each of the user's jobs."""
    command = ["squeue", "--me", "--all", "--states=all", "--noheader", "--format=%i %T %j"]
    answer = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if answer.returncode:
        raise WordLabError(f"squeue failed: {answer.stderr.strip()}.")
    rows = (line.split(" ", 2) for line in answer.stdout.splitlines())
    return {row[0]: (row[1], row[2]) for row in rows if len(row) == 3}


def _job_name(point: Point) -> str:
    """It stands for one run in one place, so that no run is queued twice."""
    assert point.work
    path = point.work.folder.path.resolve()
    return f"{path.name}-{json_hash(str(path))[:4]}"
