"""What a run does and says when training has not helped, or has not ended."""

import pytest
import torch

from tests.reports import compose
from tests.toeic_runs import run, weights
from toeic.evaluation.flags import flags


def test_an_untrained_mask_head_competes_for_best(tiny_backbone, tmp_path):
    start = run(tiny_backbone(), tmp_path, "augment=none", "finetune.epochs=0")
    tuned = run(
        tiny_backbone(), tmp_path, "augment=none", "finetune.learning_rate=30", "finetune.monitor=loss"
    )
    torch.testing.assert_close(weights(tuned, "finetune"), weights(start, "start"), atol=0, rtol=0)
    assert tuned.metrics()["details"]["finetune"]["chosen_step"] == 0
    assert any("the starting model was kept" in flag for flag in tuned.metrics()["flags"])


def test_a_first_stage_and_a_saved_model_compete_but_a_new_head_does_not(tiny_backbone, tmp_path):
    def steps(folder, stage):
        return [one["step"] for one in folder.metrics()["details"][stage]["validations"]]

    both = run(tiny_backbone(), tmp_path, "head=pair")
    assert (steps(both, "augmented"), steps(both, "finetune")) == ([3], [0, 3])
    assert steps(run("unused", tmp_path, f"init_from={both.path}", "augment=none"), "finetune") == [0, 3]


def test_early_stopping_does_not_end_a_new_head_on_its_plateau(tiny_backbone, tmp_path):
    patient = ["augment=none", "finetune.epochs=4", "finetune.patience=1", "finetune.learning_rate=1e-9"]
    stopped = {
        head: run(tiny_backbone(), tmp_path, f"head={head}", *patient).metrics()["details"]["finetune"][
            "steps"
        ]
        for head in ("pair", "mask")
    }
    assert stopped == {"pair": 12, "mask": 6}


def test_the_pair_head_has_longer_defaults_which_experiments_and_users_overrule():
    assert compose("toeic", "head=pair").finetune.epochs >= 5 * compose("toeic").finetune.epochs
    assert compose("toeic", "head=pair").finetune.patience
    assert compose("toeic", "head=pair", "finetune.epochs=2").finetune.epochs == 2
    assert compose("toeic", "experiment=bertoeic").finetune.epochs == 50


@pytest.mark.parametrize(
    ("accuracies", "words"),
    [
        ([0.30, 0.37, 0.40], "plateau"),
        (
            [0.40, 0.55, 0.67],
            "still climbing when training ended (55.0%, then 67.0%). Raise finetune.epochs.",
        ),
        ([0.60, 0.88, 0.89], None),
        ([0.60, 0.88, 0.80], None),
        ([0.88], None),
    ],
)
def test_a_run_that_ends_too_soon_says_so(accuracies, words):
    best = max(accuracies)
    validation = {"interval": [best - 0.05, best + 0.05], "chance": 0.25, "count": 363}
    training = {
        "steps": 100 * len(accuracies),
        "stopped_early": False,
        "left_plateau": best >= 0.5,
        "validations": [{"step": 100 * epoch, "accuracy": one} for epoch, one in enumerate(accuracies, 1)],
    }
    said = flags({"finetune": {"validation": validation}}, {"finetune": training})
    assert [words in flag for flag in said] == [True] if words else said == []
