import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp.blend import Blend, member_names, settle_weights
from lcp.reading import make_item
from lcp.saved import TrainedModel
from wordlab.errors import WordLabError

SEA = make_item("and they entered into the boat, and were going over the sea to Capernaum.", "sea")


def pairs(token_weight):
    return {name: {f"{name}_token": token_weight, f"{name}_sentence": "rest"} for name in ("bert", "roberta")}


def predict(groups, scores):
    members = {name: lambda items, name=name: scores[name] for name in member_names(groups)}
    return TrainedModel("", members, Blend.of(groups)).predict([SEA]).item()


def test_the_papers_sea_example():
    # The paper gives only BERT's combined figure, 0.052.
    scores = {
        "roberta_token": [0.01],
        "roberta_sentence": [0.13],
        "bert_token": [0.04],
        "bert_sentence": [0.10],
    }
    groups = settle_weights(pairs(0.8))
    each = {name: predict({name: weights}, scores) for name, weights in groups.items()}
    assert each == pytest.approx({"roberta": 0.034, "bert": 0.052})
    assert predict(groups, scores) == pytest.approx(0.043)


@given(st.floats(0.01, 0.99), st.lists(st.floats(-5, 5), min_size=4, max_size=4))
def test_a_prediction_lies_between_its_members_and_in_range(weight, scores):
    groups = settle_weights(pairs(weight))
    prediction = predict(groups, dict(zip(member_names(groups), np.c_[scores], strict=True)))
    assert 0 <= prediction <= 1
    assert min(*scores, 1) - 1e-9 <= prediction <= max(*scores, 0) + 1e-9


def test_what_weighs_nothing_is_left_out():
    groups = {"a": {"one": 1, "two": "rest"}, "b": {"three": 0}}
    assert settle_weights(groups) == {"a": {"one": 1.0}}


@pytest.mark.parametrize(
    "groups",
    [
        pairs(1.2),
        pairs(-0.1),
        pairs("most"),
        pairs(float("nan")),
        {"a": {"one": 0.5, "two": 0.4}},
        {"a": {"one": 0}},
        {"a": 1},
        {"a": {"one": 1}, "b": {"one": 1}},
        {"a": {"a": 0.5, "two": 0.5}},
        {"a": {"ensemble": 1}},
        {"a": {"../up": 1}},
    ],
)
def test_weights_and_names_that_cannot_work(groups):
    with pytest.raises(WordLabError):
        settle_weights(groups)


@pytest.mark.parametrize("scores", [[float("nan")], [0.1, 0.2], [[0.1]]])
def test_a_members_faulty_output_is_refused(scores):
    with pytest.raises(WordLabError, match="member"):
        predict({"a": {"one": 1}}, {"one": scores})
