import math
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from wordfreq import get_frequency_dict

from lcp.lexical import fitting
from lcp.lexical.build import COMPLEX_FILES, main
from lcp.lexical.features import FEATURES, Featurizer, prefix_zipf
from lcp.lexical.lexicon import FACTS, Lexicon
from lcp.lexical.model import SHIPPED_FILE, LexicalModel
from lcp.lexical.sources import cefr_facts, glasgow_facts, wordnet_facts
from lcp.reading import make_item, read_items
from lcp.regression.trees import Trees
from wordlab.errors import WordLabError


@pytest.fixture(scope="module")
def shipped():
    return LexicalModel.load()


def features_of(sentence, token):
    lexicon = Lexicon.from_facts({fact: {} for fact in FACTS} | {"cefr_level": {"cat": 6, "not": 6}})
    return dict(zip(FEATURES, Featurizer(lexicon)([make_item(sentence, token)])[0], strict=True))


def test_features_describe_the_lemma_and_the_other_words():
    found = features_of("We saw cats outside.", "cats")
    assert (found["rarest_letters"], found["rarest_is_inflected"], found["rarest_cefr_level"]) == (4, 1, 6)
    assert found["context_length"] == pytest.approx(math.log(3))
    assert found["context_letters"] == pytest.approx((2 + 3 + 7) / 3)
    assert math.isnan(features_of("cats", "cats")["context_zipf"])


def test_a_phrase_is_described_by_its_two_rarest_words():
    found = features_of("It is a red herring.", "a red herring")
    assert (found["rarest_letters"], found["second_letters"], found["is_phrase"]) == (7, 3, 1)


@pytest.mark.parametrize(
    ("sentence", "token", "acronym_and_name"),
    [
        ("We met Abner.", "Abner", (0, 1)),
        ('"Abner came."', "Abner", (0, 0)),
        ("PCR is cheap.", "PCR", (1, 0)),
        ("It is NOT cheap.", "NOT", (0, 0)),
        ("WE MET ABNER.", "ABNER", (0, 0)),
    ],
)
def test_capitals_count_only_where_they_mean_something(sentence, token, acronym_and_name):
    found = features_of(sentence, token)
    assert (found["is_acronym"], found["is_name"]) == acronym_and_name


@pytest.mark.parametrize("prefix", ["clean", "xqzvtk"])
def test_prefix_frequency_matches_a_plain_sum(prefix):
    total = sum(value for word, value in get_frequency_dict("en", "best").items() if word.startswith(prefix))
    assert prefix_zipf(prefix) == pytest.approx(math.log10(1 + 1e9 * total), abs=1e-6)


def test_exported_arrays_predict_what_scikit_learn_does():
    random = np.random.default_rng(0)
    seen, unseen = random.normal(size=(2, 200, 4)).astype(np.float32)
    labels = np.sin(seen[:, 0]) + seen[:, 1] * seen[:, 2]
    boosted = GradientBoostingRegressor(
        n_estimators=20, max_depth=4, max_features=0.5, subsample=0.6, min_samples_leaf=20, random_state=3
    ).fit(seen, labels)
    trees = Trees.boost(seen, labels, trees=20, depth=4, learning_rate=0.1, feature_share=0.5, seed=3)
    assert trees.predict(unseen) == pytest.approx(boosted.predict(unseen))
    gaussians = fitting.Nystroem(gamma=0.2, n_components=30, random_state=0)
    ridge = fitting.Ridge().fit(gaussians.fit_transform(seen.astype(float)), labels)
    expected = ridge.predict(gaussians.transform(unseen.astype(float)))
    assert fitting.export_kernel(gaussians, ridge).predict(unseen) == pytest.approx(expected)


def test_cross_validation_never_shows_a_fold_its_own_targets(monkeypatch):
    def remember(features, labels):
        return SimpleNamespace(predict=lambda unseen: np.isin(unseen[:, 0], features[:, 0]))

    monkeypatch.setattr(fitting, "fit", remember)
    targets = list("abcdefgABCDEFG")
    features = np.array([[ord(target.lower())] for target in targets])
    items = [make_item("", target) for target in targets]
    assert not fitting.cross_validate(features[None], np.zeros(14), items).any()


def test_word_lists_are_read_by_spelling_and_sense(tmp_path):
    cefr, glasgow = tmp_path / "cefr.csv", tmp_path / "glasgow.csv"
    cefr.write_text("headword,CEFR\ncolor/Colour,A1\ncolor,B2\nhue,C2\n")
    glasgow.write_text("Word,Familiarity,AOA,Concreteness\nbat (animal),6,2,7\nbat (club),5,3,6\n")
    assert cefr_facts([cefr]) == {"cefr_level": {"color": 6, "colour": 6, "hue": 1}}
    assert glasgow_facts(glasgow)["familiarity"] == {"bat": 55}


@pytest.mark.nltk_data
def test_the_shipped_lexicon_agrees_with_wordnet(shipped):
    from nltk.corpus import wordnet

    only_dog = SimpleNamespace(NOUN=wordnet.NOUN, all_synsets=lambda: wordnet.synsets("dog"))
    senses = wordnet_facts(only_dog)["senses"]["dog"]
    assert senses == pytest.approx(4 * math.log2(1 + 8))  # seven nouns and a verb
    assert shipped.lexicon.look_up("dog")[FACTS.index("senses")] == round(senses)


def test_the_shipped_file_is_small_and_holds_no_pickle():
    assert SHIPPED_FILE.stat().st_size < 1_000_000
    with np.load(SHIPPED_FILE, allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} <= set("iufU")


def test_a_model_survives_saving_and_a_stale_one_is_refused(shipped, tmp_path, monkeypatch):
    items = [make_item("A laconic reply.", "laconic")]
    shipped.save(tmp_path / "model.npz")
    assert LexicalModel.load(tmp_path / "model.npz").predict(items) == shipped.predict(items)
    monkeypatch.setattr("lcp.lexical.model.FEATURES", FEATURES[::-1])
    with pytest.raises(WordLabError, match="Rebuild"):
        LexicalModel.load(tmp_path / "model.npz")


@pytest.mark.real_data
def test_the_shipped_model_reaches_its_target(shipped, real_data):
    assert not any("test" in name for name in COMPLEX_FILES)
    items = read_items(real_data / "complex/test-labels/lcp_single_test.tsv").records
    assert len(items) == 917
    assert np.corrcoef(shipped.predict(items), [item.complexity for item in items])[0, 1] >= 0.76


@pytest.mark.slow
@pytest.mark.real_data
@pytest.mark.nltk_data
def test_the_build_reproduces_the_shipped_model(shipped, real_data, tmp_path):
    assert main(["-o", str(tmp_path / "model.npz")]) == 0
    rebuilt = LexicalModel.load(tmp_path / "model.npz")
    items = read_items(real_data / COMPLEX_FILES[-1]).records
    assert np.array_equal(rebuilt.lexicon.facts, shipped.lexicon.facts)
    # Another version of scikit-learn may draw other random trees.
    assert np.abs(rebuilt.predict(items) - shipped.predict(items)).mean() < 0.01
