"""A stage's plan, its choice of model, and its equality with a plain loop."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.toeic_runs import job_and_runner, overrides, run, weights
from toeic.heads import MaskHead
from wordlab.models.backbone import Backbone
from wordlab.models.examples import Examples
from wordlab.models.saving import SavedModel
from wordlab.training.callbacks.best import History
from wordlab.training.optimization import linear_factor
from wordlab.training.sampler import Position, ShardedBatchSampler, shuffled_batches
from wordlab.training.settings import Stage

make_stage = partial(Stage, epochs=2, learning_rate=1.0, batch_size=4, monitor="accuracy")


@given(st.integers(1, 200), st.integers(1, 70), st.integers(1, 5), st.integers(1, 3))
def test_each_example_counts_once_on_any_number_of_ranks(examples, batch_size, ranks, passes):
    batches, counts = partial(shuffled_batches, examples, batch_size, 3), np.zeros(examples)
    for rank in range(ranks):
        sampler = ShardedBatchSampler(batches, rank, ranks, passes)
        shards = list(sampler)
        assert len(shards) == len(sampler) == passes * -(-examples // batch_size)
        for place, (indices, weight) in enumerate(shards):
            # What an example adds to its batch's mean, once Lightning and DDP have averaged the shards.
            counts[indices] += weight / len(indices) / (ranks * passes) * len(batches(0)[place // passes])
    assert counts == pytest.approx(1)


def test_a_resumed_sampler_skips_only_within_its_epoch():
    batches = partial(shuffled_batches, 10, 3, 0)
    sampler = ShardedBatchSampler(batches, start=Position(epoch=1, batch=2))
    for epoch, expected in [(0, batches(1)[2:]), (1, batches(1)[2:]), (2, batches(2))]:
        sampler.set_epoch(epoch)
        assert [shard.indices.tolist() for shard in sampler] == [batch.tolist() for batch in expected]


def test_the_learning_rate_rises_and_then_falls():
    assert [linear_factor(2, 6, step) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_patience_counts_validations_that_gain_too_little():
    stage, history, stops = make_stage(patience=2, min_delta=0.05), History(), []
    for step, accuracy in enumerate([0, 0.5, 0.6, 0.63, 0]):
        history.record(step, {"accuracy": accuracy, "loss": 1}, stage)
        stops.append(history.out_of_patience(stage))
    # The gain to 0.63 is too small to renew the patience, and still makes the best model.
    assert (history.best_step, stops) == (3, [False] * 4 + [True])


def test_the_start_can_be_the_best_and_a_tie_goes_to_the_lower_loss():
    stage, history, best = make_stage(), History(), []
    for step, (accuracy, loss) in enumerate([(0.9, 0.5), (0.8, 0.1), (0.9, 0.6), (0.9, 0.4)]):
        history.record(step, {"accuracy": accuracy, "loss": loss}, stage)
        best.append(history.best_step)
    assert best == [0, 0, 0, 3]


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        (["finetune.validate_every=4"], [0, 3, 4, 6, 8, 9]),
        (["finetune.validate_every=4", "trainer.accumulate=2"], [0, 3, 4, 6, 8, 9]),
        (["+trainer.max_steps=5"], [0, 3, 5]),
        (["+trainer.limit_train_batches=2"], [0, 2, 4, 6]),
        (["+trainer.overfit_batches=1"], [0, 1, 2, 3]),
        (["+trainer.accumulate_grad_batches=2", "trainer.accumulate=2"], [0, 2, 4, 6]),
        (["+trainer.limit_val_batches=0"], []),
    ],
)
def test_when_a_stage_validates(tiny_backbone, tmp_path, settings, steps):
    folder = run(tiny_backbone(), tmp_path, "augment=none", "finetune.epochs=3", *settings)
    details = folder.metrics()["details"]["finetune"]
    assert [one["step"] for one in details["validations"]] == steps
    assert details["chosen_step"] in (steps or [9])


@pytest.mark.parametrize(
    "runtime", [[], ["trainer.accumulate=5", "trainer.gradient_checkpointing=true", "trainer.workers=1"]]
)
def test_training_gives_the_weights_of_a_plain_loop(without_dropout, tmp_path, runtime):
    # 180 questions in batches of 89 leave one of 2, which five passes cannot share.
    settings = ["augment=none", "finetune.batch_size=89", "finetune.learning_rate=1e-3", *runtime]
    settings.append("+finetune.keep=last")  # or the start might be kept
    job, runner = job_and_runner(overrides(without_dropout, tmp_path, *settings))
    trained = SavedModel(runner.complete(job).models / "finetune").load()

    head, questions = MaskHead(Backbone(str(without_dropout))), job.data.splits.train
    examples, plan = Examples.encode(head, questions), shuffled_batches(180, 89, seed=0, epoch=0)
    free = [weight for weight in head.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        [{"params": [weight], "weight_decay": 0.01 * (weight.ndim > 1)} for weight in free]
    )
    for step, rate in enumerate([1e-3, 1e-3, 5e-4]):
        scores = head(head.collate([examples[index] for index in plan[step]]))
        answers = torch.tensor([questions[index].answer for index in plan[step]])
        torch.nn.functional.cross_entropy(scores, answers).backward()
        assert torch.nn.utils.clip_grad_norm_(free, 1.0) > 1
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()
    # Adam turns the rounding noise in a gradient of zero, such as a key's bias has, into a whole step.
    gaps = torch.cat(
        [
            (ours - plain).abs().flatten()
            for ours, plain in zip(trained.parameters(), head.parameters(), strict=True)
        ]
    )
    assert (gaps > 1e-5).float().mean() < 0.005


def test_dropout_is_on(tiny_backbone, without_dropout, tmp_path):
    on, off = (
        weights(run(model, tmp_path, "augment=none"), "finetune")
        for model in (tiny_backbone(), without_dropout)
    )
    assert any(not torch.equal(on[name], off[name]) for name in on)


def test_the_saved_model_is_the_best_on_validation(tiny_backbone, tmp_path):
    settings = ["epochs=9", "learning_rate=2e-2", "validate_every=2", "patience=3"]
    folder = run(tiny_backbone(), tmp_path, "augment=none", *(f"finetune.{setting}" for setting in settings))
    curve = EventAccumulator(str(folder.tensorboard / "finetune")).Reload().Scalars("val/accuracy")
    best, details = max(curve, key=lambda point: point.value), folder.metrics()["details"]["finetune"]
    best_trained = max(curve[1:], key=lambda point: point.value)  # the start is no mark for patience
    assert details["stopped_early"] and curve.index(best_trained) == len(curve) - 4
    assert details["chosen_step"] == details["validations"][curve.index(best)]["step"]
    assert folder.metrics()["score"] == pytest.approx(best.value) != curve[-1].value
