"""What runs on the node: the job's process, stopped in time to save and then put back in the queue.

submitit's own handler would requeue at once, without a checkpoint.
"""

import os
import re
import signal
import subprocess
import sys
import time

import submitit

from wordlab.launch.point import note
from wordlab.launch.process import POLL_SECONDS, Command, JobProcess, catching


def run_task(command: Command, save_seconds: float, max_requeues: int) -> None:
    warning = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"]  # of the time limit
    with catching(warning, signal.SIGTERM) as caught:
        # Slurm warns every process of the job, which would kill ours. It inherits the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, [warning])
        process = JobProcess(command, {})
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [warning])

        while process.is_running() and not caught:
            time.sleep(POLL_SECONDS)
        process.ask_to_stop()
        deadline = time.monotonic() + 0.8 * save_seconds  # the rest is for requeueing
        while process.is_running() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        status = process.close()

        # SIGTERM alone also comes from scancel, after which the job must stay cancelled.
        if status and (warning in caught or (caught and _is_preempted())):
            _requeue(command, max_requeues)
    if status:
        sys.exit(status)


def _is_preempted() -> bool:
    job = subprocess.run(_scontrol("show", "job"), capture_output=True, check=False)
    return bool(re.search(rb"\bPreemptTime=\d", job.stdout))


def _requeue(command: Command, max_requeues: int) -> None:
    if int(os.environ.get("SLURM_RESTART_COUNT", 0)) >= max_requeues:
        note(command.log_file, f"Not requeued: hydra.launcher.max_requeues is {max_requeues}.")
        return
    note(command.log_file, "Requeueing, to resume from the last checkpoint.")
    answer = subprocess.run(_scontrol("requeue"), capture_output=True, text=True, check=False)
    if answer.returncode > 0:
        note(command.log_file, f"Slurm did not requeue the job: {answer.stderr.strip()}")


def _scontrol(*words: str) -> list[str]:
    return ["scontrol", *words, os.environ["SLURM_JOB_ID"]]
