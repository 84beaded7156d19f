"""The CUDA and compiled paths give the plain CPU computation's losses."""

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.lcp import lcp_runs
from tests.toeic_runs import run
from toeic.module import ToeicModule

SETTINGS = ["augment=none", "finetune.batch_size=32", "finetune.learning_rate=1e-3", "trainer.log_every=1"]
ON_GPU = "trainer.accelerator=gpu"


def losses(folder, stage="finetune"):
    return [
        point.value
        for point in EventAccumulator(str(folder.tensorboard / stage)).Reload().Scalars("train/loss")
    ]


def on_gpu(*words, tolerance=1e-4):
    return pytest.param([ON_GPU, *words], tolerance, marks=pytest.mark.gpu, id=" ".join(["gpu", *words]))


@pytest.mark.parametrize(
    ("words", "tolerance"),
    [
        pytest.param(["trainer.compile=true"], 1e-4, marks=pytest.mark.slow, id="cpu compiled"),
        pytest.param(["trainer.precision=bf16"], 0.02, id="cpu bf16"),
        on_gpu(),
        on_gpu("head=mask"),
        on_gpu("trainer.compile=true"),  # with CUDA graphs
        on_gpu("trainer.compile=true", "trainer.accumulate=2"),
        on_gpu("trainer.gradient_checkpointing=true", "trainer.workers=1"),
        on_gpu("trainer.precision=bf16", "trainer.compile=true", tolerance=0.02),
        on_gpu("trainer.precision=16-mixed", tolerance=0.02),
    ],
)
def test_a_fast_path_gives_the_plain_losses(without_dropout, tmp_path, words, tolerance):
    settings = [*SETTINGS, "head=mask" if "head=mask" in words else "head=filled"]
    plain, fast = (run(without_dropout, tmp_path / str(len(more)), *settings, *more) for more in ([], words))
    assert len(losses(plain)) == 6 and losses(fast) == pytest.approx(losses(plain), abs=tolerance)


@pytest.mark.gpu
def test_a_resumed_run_with_cuda_graphs_gives_an_unbroken_ones_losses(tiny_backbone, tmp_path, monkeypatch):
    settings = [*SETTINGS, ON_GPU, "trainer.compile=true", "trainer.checkpoint_minutes=0"]
    whole, step = run(tiny_backbone(), tmp_path / "whole", *settings), ToeicModule.training_step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            ToeicModule, "training_step", lambda own, batch, at: 1 / (3 - at) and step(own, batch, at)
        )
        run(tiny_backbone(), tmp_path / "broken", *settings)
    assert losses(run(tiny_backbone(), tmp_path / "broken", *settings)) == pytest.approx(
        losses(whole), abs=1e-4
    )


@pytest.mark.gpu
@pytest.mark.parametrize("member", ["token", "context"])
def test_a_member_gives_the_cpus_losses(without_dropout, tmp_path, member):
    settings = ["data=sample", f"member={member}", f"backbone.name={without_dropout}", "train.epochs=1"]
    settings += ["train.dropout=0", "trainer.precision=float32", "trainer.log_every=1"]
    cpu, gpu = (lcp_runs.run(tmp_path / str(len(more)), *settings, *more) for more in ([], [ON_GPU]))
    assert losses(gpu, "member") == pytest.approx(losses(cpu, "member"), abs=1e-4)
