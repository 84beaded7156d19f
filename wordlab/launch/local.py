"""Running a sweep's jobs on this machine, each in a process of its own."""

import signal
import time
from collections.abc import Mapping
from dataclasses import dataclass

from wordlab.errors import WordLabError
from wordlab.io.command import tell
from wordlab.launch.outcomes import announce, announce_end
from wordlab.launch.point import Point
from wordlab.launch.process import POLL_SECONDS, Command, JobProcess, catching
from wordlab.launch.slots import Machine, Slot, this_machine
from wordlab.runs.folder import RunFolder


@dataclass(frozen=True)
class LocalExecutor:
    jobs_per_gpu: int = 1
    cpu_jobs: int | None = None
    save_seconds: float = 60

    def __post_init__(self) -> None:
        if self.jobs_per_gpu < 1 or (self.cpu_jobs is not None and self.cpu_jobs < 1):
            raise WordLabError("hydra.launcher.jobs_per_gpu and hydra.launcher.cpu_jobs must be 1 or more.")

    def run(self, commands: Mapping[Point, Command], jobs: int) -> int | None:
        """Return when all have ended, with the signal that cut them short if one did."""
        queue = _Queue(commands, this_machine(self.jobs_per_gpu, self.cpu_jobs), jobs)
        with catching(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as caught:
            try:
                queue.start_what_fits()
                while queue.running and not caught:
                    time.sleep(POLL_SECONDS)
                    if queue.collect() and not caught:
                        queue.start_what_fits()
            finally:
                self._stop(queue, caught)
        return caught[0] if caught else None

    def _stop(self, queue: "_Queue", caught: list[int]) -> None:
        processes = [running.process for running in queue.running.values()]
        try:
            for process in processes:
                process.ask_to_stop()
            if processes:
                tell("Stopping: the jobs are saving checkpoints. Ctrl-C again kills them at once.")
            deadline = time.monotonic() + self.save_seconds
            while any(map(JobProcess.is_running, processes)) and time.monotonic() < deadline:
                if signal.SIGINT in caught[1:]:
                    break
                time.sleep(POLL_SECONDS)
        finally:
            for process in processes:
                process.close()


@dataclass(frozen=True)
class _Running:
    process: JobProcess
    slot: Slot


class _Queue:
    def __init__(self, commands: Mapping[Point, Command], machine: Machine, jobs: int) -> None:
        self.waiting, self.machine, self.jobs = dict(commands), machine, jobs
        self.running: dict[Point, _Running] = {}

    def collect(self) -> bool:
        """Free the slots of the jobs that have ended, and say whether there were any."""
        ended = [point for point, running in self.running.items() if not running.process.is_running()]
        for point in ended:
            point.ended(self.running.pop(point).process.close())
            announce_end(point)
        return bool(ended)

    def start_what_fits(self) -> None:
        # A job that shares a run with one under way would sit on its slot waiting for it, so it goes last.
        for may_wait in (False, True):
            under_way: set[RunFolder] = {run for point in self.running for run in point.pending()}
            for point in list(self.waiting):
                pending = point.pending()
                if not pending:  # another job needed it, and has completed it
                    del self.waiting[point]
                    announce_end(point)
                elif (may_wait or under_way.isdisjoint(pending)) and self._start(point):
                    under_way.update(pending)

    def _start(self, point: Point) -> bool:
        try:
            taken = [running.slot for running in self.running.values()]
            slot = self.machine.free_slot(point.runtime, taken, self.jobs)
            if slot is None:
                return False
            self.running[point] = _Running(JobProcess(self.waiting[point], slot.environment()), slot)
        except (WordLabError, OSError) as error:
            del self.waiting[point]
            point.refuse(str(error))
            announce_end(point)
            return False
        del self.waiting[point]
        announce(point, f"started on {slot}, log {point.log_file}")
        return True
