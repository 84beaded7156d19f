from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordlab.launch.slots import Machine, visible_gpus
from wordlab.training.settings import Runtime


def fill(machine, runtime, jobs=100):
    taken = []
    while slot := machine.free_slot(runtime, taken, jobs):
        taken.append(slot)
    return taken


@given(st.integers(1, 8), st.integers(1, 3), st.data())
def test_gpus_are_filled_evenly_and_never_overbooked(count, jobs_per_gpu, data):
    devices = data.draw(st.integers(1, count))
    gpus = [f"GPU-{index}" for index in range(count)]
    taken = fill(Machine(gpus, 64, jobs_per_gpu, cpu_jobs=1), Runtime(devices=devices))
    assert len(taken) == count * jobs_per_gpu // devices
    assert all(len(set(slot.gpus)) == devices for slot in taken)
    assert max(Counter(gpu for slot in taken for gpu in slot.gpus).values()) <= jobs_per_gpu
    first_round = [gpu for slot in taken[: count // devices] for gpu in slot.gpus]
    assert len(set(first_round)) == len(first_round)
    assert sum(slot.threads for slot in taken) <= 64


def test_cpu_jobs_share_the_cores_and_see_no_gpu(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    machine, on_cpu = Machine(["0"], cores=12, jobs_per_gpu=1, cpu_jobs=3), Runtime(accelerator="cpu")
    share = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "4"}
    assert [slot.environment() for slot in fill(machine, on_cpu)] == [share] * 3
    assert machine.free_slot(on_cpu, [], jobs=1).threads == 12


@pytest.mark.parametrize(
    ("listed", "gpus"),
    [("", []), ("-1", []), ("2, 0", ["2", "0"]), ("1,-1,2", ["1"]), ("GPU-a1,MIG-b2", ["GPU-a1", "MIG-b2"])],
)
def test_visible_gpus(monkeypatch, listed, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
    assert visible_gpus() == gpus
