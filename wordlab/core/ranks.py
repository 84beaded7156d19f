"""The processes that share one job. With a single process, nothing here imports torch."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

from wordlab.core.signals import handling
from wordlab.errors import WordLabError

Value = TypeVar("Value")

# Carries Python objects between ranks. One may wait for days while the first waits for a shared run.
_group: Any = None
_PATIENCE = timedelta(days=14)


def rank() -> int:
    return 0 if _group is None else _group.rank()


def count() -> int:
    return 1 if _group is None else _group.size()


def gather(value: Value) -> list[Value]:
    """Every rank's value, on every rank."""
    if _group is None:
        return [value]
    import torch.distributed

    values: list[Any] = [None] * count()
    torch.distributed.all_gather_object(values, value, group=_group)
    return values


def on_first(action: Callable[[], Value]) -> Value:
    """Run `action` on the first rank alone, while the others wait for its result."""
    return gather(action() if rank() == 0 else None)[0]  # type: ignore[return-value]


def run_on_ranks(action: Callable[[], Value], devices: int, gpu: bool) -> Value:
    """Run `action` once for each device: as tasks of srun or torchrun, or else in processes started here."""
    if _is_one_of_sruns_ranks():
        _adopt_slurm_task()
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        return _run_as_rank(action, gpu)
    if devices == 1:
        return action()

    import torch.multiprocessing

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    results = torch.multiprocessing.get_context("spawn").SimpleQueue()
    arguments = (action, devices, gpu, port, results)
    spawned = torch.multiprocessing.spawn(_spawned, arguments, nprocs=devices, join=False)
    caught: list[int] = []

    def pass_on(number: int, frame: object) -> None:
        # It is the ranks that answer with a checkpoint. A terminal's Ctrl-C has reached them already, and
        # they would take another for impatience.
        caught.append(number)
        for process in spawned.processes:
            process.terminate()

    try:
        with handling(pass_on, signal.SIGINT, signal.SIGTERM):
            while not spawned.join():
                pass
    except (
        torch.multiprocessing.ProcessRaisedException,
        torch.multiprocessing.ProcessExitedException,
    ) as error:
        if signal.SIGINT in caught:
            raise KeyboardInterrupt from None
        if caught or getattr(error, "exit_code", None) in (-signal.SIGTERM, 128 + signal.SIGTERM):
            raise SystemExit(128 + signal.SIGTERM) from None
        raise (WordLabError(str(error).strip()) if results.empty() else results.get()) from None
    return results.get()


def _spawned(index: int, action: Callable[[], Any], devices: int, gpu: bool, port: int, results: Any) -> None:
    import torch

    place = {"RANK": index, "LOCAL_RANK": index, "WORLD_SIZE": devices, "LOCAL_WORLD_SIZE": devices}
    os.environ.update({name: str(value) for name, value in place.items()})
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port), GROUP_RANK="0")
    torch.set_num_threads(max(1, torch.get_num_threads() // devices))
    try:
        result = _run_as_rank(action, gpu)
    except WordLabError as error:
        results.put(error)
        raise
    except KeyboardInterrupt:  # torch would end the rank with 0
        raise SystemExit(128 + signal.SIGINT) from None
    if index == 0:
        results.put(result)


def _is_one_of_sruns_ranks() -> bool:
    # Where torchrun is srun's task, the ranks are those that it has numbered.
    is_numbered = "RANK" in os.environ and "LOCAL_WORLD_SIZE" in os.environ
    return int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1 and not is_numbered and not _is_in_slurm_shell()


def _is_in_slurm_shell() -> bool:
    """A command that is typed in `srun --pty bash` runs once, however many tasks the step has."""
    import psutil

    if "SLURM_PTY_PORT" not in os.environ and os.environ.get("SLURM_JOB_NAME") not in ("bash", "interactive"):
        return False
    # An srun that is typed in such a shell inherits those signs, but its task is not a bare shell.
    with suppress(KeyError, psutil.Error):
        return all(
            word.startswith("-") for word in psutil.Process(int(os.environ["SLURM_TASK_PID"])).cmdline()[1:]
        )
    return True


def _adopt_slurm_task() -> None:
    from pytorch_lightning.plugins.environments import SLURMEnvironment

    slurm = SLURMEnvironment(auto_requeue=False)
    os.environ.update(
        MASTER_ADDR=slurm.main_address,
        MASTER_PORT=str(slurm.main_port),
        RANK=str(slurm.global_rank()),
        LOCAL_RANK=str(slurm.local_rank()),
        GROUP_RANK=str(slurm.node_rank()),
        WORLD_SIZE=str(slurm.world_size()),
        LOCAL_WORLD_SIZE=str(slurm.world_size() // int(os.environ["SLURM_STEP_NUM_NODES"])),
    )


def _run_as_rank(action: Callable[[], Value], gpu: bool) -> Value:
    global _group
    import torch.distributed

    if gpu:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group("nccl" if gpu else "gloo")
    _group = torch.distributed.new_group(backend="gloo", timeout=_PATIENCE)
    result = action()
    gather(None)
    _group = None
    torch.distributed.destroy_process_group()
    return result
