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
from wordlab.training.plan import BatchPlan
from wordlab.training.progress import Progress
from wordlab.training.settings import Stage

make_stage = partial(Stage, epochs=2, learning_rate=1.0, batch_size=4, monitor="accuracy")


@given(st.integers(1, 200), st.integers(1, 70), st.none() | st.integers(1, 30))
def test_each_epoch_takes_each_example_once_and_ends_in_a_validation(examples, batch_size, interval):
    plan = BatchPlan(examples, make_stage(batch_size=batch_size, validate_every=interval), seed=3)
    taken = np.concatenate([plan.batch(step) for step in range(plan.steps)]).reshape(2, examples)
    assert (np.sort(taken) == np.arange(examples)).all()
    expected = {plan.steps // 2, plan.steps, *(range(interval, plan.steps, interval) if interval else ())}
    assert {plan.next_validation(step) for step in range(plan.steps)} == expected


def test_the_learning_rate_rises_and_then_falls():
    plan = BatchPlan(12, make_stage(warmup=1 / 3), seed=0)
    assert [plan.learning_rate(step) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_patience_counts_validations_that_gain_too_little_or_have_no_value():
    stage, progress, stops = make_stage(patience=2, min_delta=0.05), Progress(), []
    for progress.step, accuracy in enumerate([None, 0.5, 0.6, 0.63, None]):
        progress.record({"accuracy": accuracy}, stage)
        stops.append(progress.out_of_patience(stage))
    # The gain to 0.63 is too small to renew the patience, and still makes the best model.
    assert (progress.best_step, stops) == (3, [False] * 4 + [True])


def test_the_start_can_be_the_best_and_a_tie_goes_to_the_lower_loss():
    stage, progress, best = make_stage(), Progress(), []
    for progress.step, (accuracy, loss) in enumerate([(0.9, 0.5), (0.8, 0.1), (0.9, 0.6), (0.9, 0.4)]):
        progress.record({"accuracy": accuracy, "loss": loss}, stage)
        best.append(progress.best_step)
    assert best == [0, 0, 0, 3]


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
    examples, plan = Examples.encode(head, questions), BatchPlan(180, job.finetune, seed=0)
    free = [weight for weight in head.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        [{"params": [weight], "weight_decay": 0.01 * (weight.ndim > 1)} for weight in free]
    )
    for step, rate in enumerate([1e-3, 1e-3, 5e-4]):
        scores = head(head.collate([examples[index] for index in plan.batch(step)]))
        answers = torch.tensor([questions[index].answer for index in plan.batch(step)])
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
    assert details["chosen_step"] == best.step
    assert folder.metrics()["score"] == pytest.approx(best.value) != curve[-1].value
