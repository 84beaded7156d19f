"""Sharing one machine's GPUs and cores between jobs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from wordlab.errors import WordLabError
from wordlab.launch.gpus import visible_gpus
from wordlab.training.settings import Runtime

_MOST_CPU_JOBS = 4
_BYTES_PER_CPU_JOB = 8 * 2**30  # a large model with its gradients and Adam's two moments


@dataclass(frozen=True)
class Slot:
    gpus: tuple[str, ...]  # none, for a share of the cores
    threads: int

    def __str__(self) -> str:
        return f"GPU {','.join(self.gpus)}" if self.gpus else "the CPU"

    def environment(self) -> dict[str, str]:
        threads = os.environ.get("OMP_NUM_THREADS", str(self.threads))
        return {"CUDA_VISIBLE_DEVICES": ",".join(self.gpus), "OMP_NUM_THREADS": threads}


@dataclass(frozen=True)
class Machine:
    gpus: Sequence[str]
    cores: int
    jobs_per_gpu: int
    cpu_jobs: int

    def free_slot(self, runtime: Runtime, taken: Sequence[Slot], jobs: int) -> Slot | None:
        """A place beside those `taken` for one of a sweep's `jobs`, or None until another job ends."""
        if runtime.accelerator == "cpu" or (runtime.accelerator == "auto" and not self.gpus):
            is_free = sum(not slot.gpus for slot in taken) < self.cpu_jobs
            return Slot((), self._threads(min(jobs, self.cpu_jobs))) if is_free else None
        if runtime.devices > len(self.gpus):
            raise WordLabError(
                f"The job needs {runtime.devices} GPUs, and {len(self.gpus)} are visible. "
                "Change trainer.devices, trainer.accelerator or CUDA_VISIBLE_DEVICES."
            )
        load = {gpu: sum(gpu in slot.gpus for slot in taken) for gpu in self.gpus}
        chosen = sorted(load, key=load.__getitem__)[: runtime.devices]
        if any(load[gpu] >= self.jobs_per_gpu for gpu in chosen):
            return None
        at_once = len(self.gpus) * self.jobs_per_gpu // runtime.devices
        return Slot(tuple(chosen), self._threads(min(jobs, at_once)))

    def _threads(self, jobs_at_once: int) -> int:
        return max(1, self.cores // jobs_at_once)


def this_machine(jobs_per_gpu: int, cpu_jobs: int | None) -> Machine:
    import joblib
    import psutil

    cores = joblib.cpu_count()  # within the limits of a container or a Slurm allocation
    fit_in_memory = max(1, round(psutil.virtual_memory().total / _BYTES_PER_CPU_JOB))
    return Machine(visible_gpus(), cores, jobs_per_gpu, cpu_jobs or min(cores, fit_in_memory, _MOST_CPU_JOBS))
