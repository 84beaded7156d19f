import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from toeic.evaluation.calibration import calibration_error, fit_temperature
from toeic.evaluation.solution import wilson_interval
from toeic.question import Question
from toeic.question_type import question_type
from toeic.wrong_keys import key_likelihood


@given(st.integers(1, 5000), st.floats(0, 1))
def test_the_interval_is_scipys_wilson_interval(trials, share):
    successes = round(share * trials)
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("wrong_keys", [0, 0.07])
def test_the_true_temperature_is_found_despite_wrong_keys(wrong_keys):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 9, (3000, 4))
    answers = np.array([rng.choice(4, p=row) for row in special.softmax(scores / 2, axis=1)])
    answers = np.where(rng.random(3000) < wrong_keys, rng.integers(4, size=3000), answers)
    assert fit_temperature(scores, answers) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("array", [np.array, torch.tensor])
def test_a_key_is_the_models_or_else_drawn_at_random(array):
    likelihood = key_likelihood(array([1.0, 0.0, 0.5]), array([4, 4, 2]), 0.2)
    assert type(likelihood) is type(array([0.0])) and likelihood.tolist() == pytest.approx([0.85, 0.05, 0.5])


def test_calibration_error_weighs_each_bins_gap():
    # Four answers at 95%, of which three are right, and one right at 55%.
    assert calibration_error([0.95] * 4 + [0.55], [1, 1, 1, 0, 1]) == pytest.approx(0.8 * 0.2 + 0.2 * 0.45)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("materials/sessions/experiences/positions", "vocabulary"),  # the paper's Table 2
        ("suffer/suffers/suffering/suffered", "grammar"),  # the same
        ("decide/decision/decisive/decisively", "grammar"),
        ("has been sent/sending/will send/to send", "grammar"),
        ("go/went/going/goes", "grammar"),
        ("he/him/his/himself", "grammar"),
        ("because of/although/despite/so", "grammar"),
        ("confirm/contain/consume/convert", "vocabulary"),
        ("quickly/nearly/highly/closely", "vocabulary"),
    ],
)
def test_question_types(options, expected):
    assert question_type(Question("1", "", ".", tuple(options.split("/")))) == expected
