"""Bringing a job's run to completion: skip it, resume it or start it, after the runs that it needs."""

import gc
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from wordlab.core import ranks
from wordlab.core.atomic import is_disk_full, remove, remove_unfinished
from wordlab.core.cache import used_by
from wordlab.core.inputs import require_unchanged, unchanged
from wordlab.errors import WordLabError
from wordlab.runs.context import RunContext
from wordlab.runs.folder import Code, RunFolder, State
from wordlab.runs.job import Job
from wordlab.runs.old_code import OldRun, changed_files, find_old_run, what_changed
from wordlab.runs.records import write_environment, write_record, write_result
from wordlab.runs.request import note_request
from wordlab.training.settings import Runtime

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    output_dir: Path
    runtime: Runtime = Runtime()  # noqa: RUF009
    config: str = ""  # the command's whole config, kept with each run that it starts
    # Runs from before this time are done again. A time, so that a forced sweep redoes a shared run only once.
    redo_before: float = 0.0
    accept_old_code: bool = False
    # The command's option of each config group. None for the runs that its own run needs.
    choices: Mapping[str, str] | None = None

    def folder(self, job: Job) -> RunFolder:
        """The run that answers for `job`."""
        return self._accepted(job) or self._own_folder(job)

    def old_run(self, job: Job) -> OldRun | None:
        """A run of other code that could stand for `job`, while it has no result of its own."""
        own = self._own_folder(job)
        return None if own.state() is State.COMPLETE else find_old_run(job, self.output_dir, own)

    def old_runs(self, job: Job) -> list[OldRun]:
        """Those that completing `job` would use, if they are accepted, or else train again."""
        jobs = [job, *(need for due in self.pending(job) for need in due.needs())]
        return [old for one in jobs if (old := self.old_run(one))]

    def is_done(self, job: Job) -> bool:
        return self.has_result(self.folder(job))

    def has_result(self, folder: RunFolder) -> bool:
        # A redo that was cut short is resumed. One that failed leaves the old result standing.
        awaits_redo = not folder.is_old and folder.redo.state() not in (State.MISSING, State.FAILED)
        return folder.state() is State.COMPLETE and not self._is_stale(folder) and not awaits_redo

    def pending(self, job: Job) -> list[Job]:
        """The jobs that completing `job` would run, needs first."""
        return (
            [] if self.is_done(job) else [*(due for need in job.needs() for due in self.pending(need)), job]
        )

    def complete(self, job: Job) -> RunFolder:
        """Called on every rank."""
        folder = self.folder(job)
        with ExitStack() as held, used_by(folder.path):
            with ExitStack() as log_file, unchanged(job.inputs()):
                attempt = ranks.on_first(lambda: self._claim(job, folder, held, log_file))
                if not attempt:
                    ranks.on_first(lambda: self.note_request(folder))
                    log.info("Already complete: %s", folder.path)
                    if folder.redo.state() is State.FAILED:
                        log.warning(
                            "This is the result from before force=true failed: %s", folder.redo.error()
                        )
                    return folder
                job.own_identity.require_same_code()
                # A forced run that is resumed still redoes the needs that it had not reached.
                forced_at = max(self.redo_before, attempt.record().get("forced_at", 0.0))
                replace(self, redo_before=forced_at, choices=None)._complete_needs(job)
                log.info("Running %s", folder.path)
                self._run(job, attempt)
            if attempt != folder:
                ranks.on_first(folder.take_over_redo)
        return folder

    def note_request(self, folder: RunFolder) -> None:
        """Reports show the runs that were asked for, and by the keys of the commands that asked."""
        if self.choices is not None:
            note_request(folder, self.config, self.choices)

    def _claim(self, job: Job, folder: RunFolder, held: ExitStack, log_file: ExitStack) -> RunFolder | None:
        """Lock the folder and give the place to work in, unless there is nothing left to do."""
        if self.has_result(folder):
            return None
        folder.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.lock_file)
        try:
            held.enter_context(lock.acquire(timeout=1))
        except Timeout:
            log.info("Waiting for another process, which is running %s", folder.path)
            held.enter_context(lock.acquire(poll_interval=1))
        if folder.redo.state() is State.COMPLETE:
            folder.take_over_redo()
        if self.has_result(folder):
            return None

        attempt = folder.redo if folder.state() is State.COMPLETE else folder
        if attempt != folder and not self.redo_before:
            log.info("Going on with an earlier force=true. To keep the old result, delete %s.", attempt.path)
        if self._is_stale(attempt):
            self._check(job)  # before a checkpoint is lost
            for earlier in (attempt.checkpoints, attempt.tensorboard, attempt.record_file):
                remove(earlier)
        for leftover in (attempt.error_file, attempt.models, attempt.predictions):
            remove(leftover)
        remove_unfinished(attempt.path)
        if not attempt.record_file.exists():
            needs = list(map(self.folder, job.needs()))
            write_record(job, attempt, self.config, self._code(job), needs, self.redo_before)
        self.note_request(folder)
        log_file.enter_context(_recording(attempt))
        self._check(job)
        write_environment(job, attempt, self.runtime)
        return attempt

    def _complete_needs(self, job: Job) -> None:
        waiting = list(job.needs())
        while waiting:
            # What another job of the sweep is already training is left for last.
            busy = ranks.on_first(lambda: [self.folder(need).is_locked() for need in waiting])
            self.complete(waiting.pop(busy.index(min(busy))))
            gc.collect()  # Lightning's objects hold each other, and with them a whole model

    def _run(self, job: Job, attempt: RunFolder) -> None:
        started = time.monotonic()
        needs = list(map(self.folder, job.needs()))
        context = RunContext(attempt, needs, self.runtime, job.seed, job.parts, self.config)
        result = job.run(context)
        require_unchanged()
        if changed := changed_files(attempt.record()["code"], self._code(job)):
            result.flags.append(f"it was resumed with today's code, and begun with {what_changed(changed)}")
        ranks.on_first(lambda: write_result(job, context, result, time.monotonic() - started))

    def _own_folder(self, job: Job) -> RunFolder:
        return job.folder(self.output_dir, self._code(job))

    def _code(self, job: Job) -> Code:
        """A run that builds on an accepted one is named after that one's code, so it never passes as new."""
        if not self.accept_old_code:
            return job.code()
        olds = [(need, self._accepted(need)) for need in job.needs()]
        return job.code([old.record()["code"] if old else self._code(need) for need, old in olds])

    def _accepted(self, job: Job) -> RunFolder | None:
        old = self.old_run(job) if self.accept_old_code else None
        return old.folder if old and not old.other_settings else None

    def _check(self, job: Job) -> None:
        for due in self.pending(job):
            due.check()

    def _is_stale(self, folder: RunFolder) -> bool:
        return folder.record_file.exists() and folder.record()["created"] < self.redo_before


@contextmanager
def _recording(folder: RunFolder) -> Iterator[None]:
    """Keep the log, and the error if there is one, in the run's folder."""
    handler = logging.FileHandler(folder.path / "train.log", encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger().addHandler(handler)
    try:
        yield
    except Exception as error:
        expected = isinstance(error, WordLabError)
        message = str(error) if expected else f"{type(error).__name__}: {error}"
        details = None if expected else (type(error), error, error.__traceback__)
        try:
            folder.error_file.write_text(message + "\n", encoding="utf-8")
            handler.handle(logging.LogRecord(__name__, logging.ERROR, __file__, 0, message, None, details))
        except OSError:
            pass  # a full disk must not hide the error itself
        if is_disk_full(error) and not expected:
            raise WordLabError(
                f"The disk of {folder.path} is full. Free some space and run again."
            ) from error
        raise
    finally:
        logging.getLogger().removeHandler(handler)
        handler.close()
