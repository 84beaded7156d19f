import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp import Item, Predictor
from lcp.lexical.features import Featurizer
from lcp.lexical.model import LexicalModel
from lcp.reading import make_item
from wordlab.errors import WordLabError


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def alone(predictor, *tokens):
    return predictor.predict([(token, token) for token in tokens])


def test_the_three_kinds_of_item_agree(predictor):
    sentence = "A laconic reply."
    items = [
        Item("1", sentence, "laconic", 2),
        {"Word": "laconic", "context": sentence},
        (sentence, "laconic"),
    ]
    scores = predictor.predict(iter(items))
    assert scores == pytest.approx([scores[0]] * 3)
    assert type(scores[0]) is float
    assert predictor.predict([]) == []


def test_function_words_are_easy_and_unknown_strings_hard(predictor):
    easy = alone(predictor, "the", "of", "she", "would", "I", "we’ll", "don't", "although", "NOT", "dog")
    rare = alone(predictor, "obfuscate", "taciturn", "mitochondria", "penchant")
    unknown = alone(predictor, "xqzvtk", "blorfinated", "qzx")
    assert max(easy) < 0.25 < 0.33 < min(rare)
    assert max(rare) < min(unknown)


def test_only_a_form_that_is_itself_very_common_is_scored_down():
    bounds = LexicalModel.load().regressor.bounds
    items = [make_item("", token) for token in ("EM", "Heres", "goods", "being", "was", "the")]
    scores = bounds.extrapolate(Featurizer(LexicalModel.load().lexicon)(items), np.full(len(items), 0.5))
    assert scores[:4].tolist() == [0.5] * 4
    assert scores[4:].max() < 0.25


def test_phrases_follow_their_words(predictor):
    scores = alone(predictor, "of the", "ice cream", "fiscal policy", "myocardial infarction")
    assert scores == sorted(scores)


def test_the_sentence_matters(predictor):
    plain, technical = predictor.predict(
        [
            ("We like the new culture at work.", "culture"),
            ("Murine fibroblasts in culture were transfected with plasmids and immunoblotted.", "culture"),
        ]
    )
    assert technical > plain


def test_a_score_does_not_depend_on_the_other_items(predictor):
    pairs = [("The tide ebbed.", "ebbed"), ("A good dog.", "dog"), ("quorum", "quorum")]
    one_by_one = [predictor.predict([pair])[0] for pair in pairs]
    assert predictor.predict(pairs * 200) == pytest.approx(one_by_one * 200)


@given(before=st.text(max_size=30), token=st.text(min_size=1, max_size=30), after=st.text(max_size=30))
def test_any_text_gets_a_score(predictor, before, token, after):
    (score,) = predictor.predict([Item("1", before + token + after, token, len(before))])
    assert 0 <= score <= 1


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([("a cat", "cat"), ("a party", "art")], "Item 2: .*whole word"),
        (("at", "it"), "Item 1 is not"),
        ("word", "list of items"),
        ({"token": "cat"}, "list of items"),
    ],
)
def test_a_bad_item_is_named(predictor, items, message):
    with pytest.raises(WordLabError, match=message):
        predictor.predict(items)


def test_a_trained_run_gets_all_items_in_one_call(tmp_path, monkeypatch):
    calls = []

    def load_model(folder):
        def predict(items):
            calls.append([item.token for item in items])
            return np.array([-0.1, 0.5, 1.2], np.float32)

        return SimpleNamespace(name=folder.name, predict=predict)

    monkeypatch.setitem(sys.modules, "lcp.saved", SimpleNamespace(load_model=load_model))
    trained = Predictor.load(str(tmp_path))
    assert alone(trained, "a", "b", "c") == [0, 0.5, 1]
    assert (trained.name, calls) == (tmp_path.name, [["a", "b", "c"]])


@pytest.mark.parametrize("model", ["no-such-run", ""])
def test_a_missing_run_is_not_replaced_by_the_built_in_model(model):
    with pytest.raises(WordLabError, match="not a folder"):
        Predictor.load(model)


def test_a_diverged_model_is_refused():
    with pytest.raises(WordLabError, match="not numbers"):
        alone(Predictor(SimpleNamespace(name="run", predict=lambda items: np.array([np.nan]))), "a")
