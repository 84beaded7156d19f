"""A job's own process, and the signals that ask for it to stop."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from wordlab.core.signals import handling
from wordlab.launch.point import note

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    log_file: Path


class JobProcess:
    """It leads a process group, so Ctrl-C reaches the launcher alone and no rank or worker outlives it."""

    def __init__(self, command: Command, environment: Mapping[str, str]) -> None:
        self._log_file = command.log_file
        with command.log_file.open("ab") as log:
            self._process = subprocess.Popen(
                command.arguments,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1", **environment},
                start_new_session=True,
            )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask_to_stop(self) -> None:
        """Training answers with a checkpoint. Its workers must live until then, and get no signal."""
        self._process.terminate()

    def close(self) -> int:
        """Kill whatever is left of the job, and return its exit status as a shell would."""
        ended_by_itself = not self.is_running()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        status = 128 - status if status < 0 else status
        if not ended_by_itself or status == 128 + signal.SIGTERM:
            note(self._log_file, "Stopped before its end.")
        elif status == 128 + signal.SIGKILL:
            note(
                self._log_file, "Killed (SIGKILL), which is how the system ends a job that is out of memory."
            )
        elif status - 128 in signal.valid_signals():
            note(self._log_file, f"Ended by a signal: {signal.strsignal(status - 128)}.")
        return status


@contextmanager
def catching(*signals: signal.Signals) -> Iterator[list[int]]:
    """Collect signals in a list. As exceptions, they could strike between starting a job and noting it."""
    caught: list[int] = []
    with handling(lambda number, _: caught.append(number), *signals):
        yield caught
