import numpy as np
import pytest
import torch
from lightning_utilities.core.apply_func import apply_to_collection
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from transformers import AutoModel, AutoTokenizer

from lcp.datamodule import ComplexityDataModule
from lcp.lexical.inputs import Imputer
from lcp.lexical.lexicon import FACTS, Lexicon
from lcp.lexical.norms import NORMS, norm_files, read_norms
from lcp.lexical.wide_features import WideFeaturizer
from lcp.members.context import ContextRegressor
from lcp.reading import make_item
from lcp.regression.state_kernel import StateKernel
from lcp.saved import load_model
from lcp.states.cache import BACKBONE
from lcp.states.spans import Span
from lcp.states.views import StateReader, View
from tests.lcp.lcp_runs import job_of, run
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.examples import Examples
from wordlab.models.packing import Packed, in_full_rows
from wordlab.models.saving import SavedModel
from wordlab.models.scoring import score
from wordlab.training.settings import Runtime


@pytest.mark.parametrize(
    ("sentence", "token", "start", "expected"),
    [
        ("The sea met the far sea at last.", "sea", 20, ("the far", "sea", "at last.")),
        ('"Apples fall."', "Apples", None, ('"', "apples", 'fall."')),
        ("We met Abner.", "Abner", None, ("We met", "Abner", ".")),
        ("DNA is long", "DNA", None, ("", "DNA", "is long")),
        ("", "Ice Cream", None, ("", "ice cream", "")),
        ("", "HOUSE", None, ("", "house", "")),
    ],
)
def test_a_span_is_the_meant_target_without_idle_capitals(sentence, token, start, expected):
    assert Span.around(make_item(sentence, token, start), 2) == expected


def test_a_phrase_is_built_from_its_words_features():
    norms = Lexicon.from_facts({name: {"sheep": 7} for name in NORMS}, NORMS)
    featurize = WideFeaturizer(Lexicon.from_facts({fact: {} for fact in FACTS}), norms)
    phrase, rare, common = (
        dict(zip(featurize.names, row, strict=True))
        for row in featurize([make_item("", token) for token in ("sheep sheepfold", "sheepfold", "sheep")])
    )
    for name in (name for name in featurize.names if name.startswith("rarest_")):
        assert (phrase[name], phrase[name.replace("rarest", "second")]) == (rare[name], common[name])
    assert rare["rarest_start_zipf"] == common["rarest_zipf"]
    assert (rare["rarest_prevalence"], common["rarest_prevalence"]) == (0, 7)


def test_a_missing_rating_is_guessed_and_a_given_one_kept():
    frequency = np.linspace(1, 6, 500)
    true = np.column_stack([frequency, 10 + 8 * frequency])
    given = true.copy()
    given[::3, 1] = 0
    filled = Imputer.fit(given, ["rarest_zipf", "rarest_familiarity"]).fill(given)
    assert filled == pytest.approx(true, abs=0.7)
    assert np.array_equal(filled[given != 0], given[given != 0])


@pytest.mark.real_data
def test_the_norms_are_the_published_figures():
    norms = read_norms(norm_files())
    facts = dict(zip(NORMS, norms.look_up("aardvark").tolist(), strict=True))
    assert (255 - facts["earliness"]) / 10 == pytest.approx(9.89, abs=0.05)
    assert norms.look_up("the")[NORMS.index("subtitle_lower_case")] == round(100 * 1339811 / 1501908)
    assert not norms.look_up("pneumonoultramicroscopicsilicavolcanoconiosis").any()  # nobody was asked


def test_the_kernel_is_scikit_learns_with_repeats_merged():
    random = np.random.default_rng(0)
    lexical, states = random.normal(size=(60, 4)).astype("f"), random.normal(size=(60, 8)).astype("f")
    rows = np.r_[0:40, 0:10]
    labels = random.random(50)
    kernel = StateKernel.fit(lexical[rows], states[rows], labels, np.array([0.1, 0.2]), alpha=0.5)

    standard = (states - states[:40].mean(axis=0)) / states[:40].std(axis=0)
    gram = rbf_kernel(lexical, gamma=0.1 / 4) * rbf_kernel(standard, gamma=0.2 / 8)
    gram += 0.3 * rbf_kernel(lexical, gamma=0.5 / 4)
    counts = np.bincount(rows)
    means = np.bincount(rows, labels) / counts
    ridge = KernelRidge(alpha=0.5, kernel="precomputed")
    ridge.fit(gram[:40, :40], means - means.mean(), sample_weight=1 / (0.15 + 0.85 / counts))
    expected = means.mean() + ridge.predict(gram[40:, :40])
    assert kernel.predict(lexical[40:], states[40:]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert", "distilbert"])
def test_saved_layers_give_transformers_own_states(kind, tiny_backbone, tmp_path):
    name, items = str(tiny_backbone(kind)), [make_item("We saw the harbour from a hill", "harbour")]
    items.append(make_item("", "tide"))
    saved = View(Backbone(name), [1], 1).prepare(items, Runtime("cpu"), tmp_path)
    reader = SavedModel(saved).load()
    assert saved.name == BACKBONE and len(reader.encoder.layers) == 1

    inputs = AutoTokenizer.from_pretrained(name)(" the harbour from", return_tensors="pt")
    states = AutoModel.from_pretrained(name)(**inputs, output_hidden_states=True).hidden_states[1][0].detach()
    states = torch.nn.functional.layer_norm(states, [32])
    target = states[inputs.char_to_token(5) : inputs.char_to_token(11) + 1]
    expected = torch.stack([target.mean(dim=0), states.mean(dim=0)]).numpy()
    assert score(reader, items, bf16=False)[0, 0].numpy() == pytest.approx(expected, abs=3e-3)


def test_what_frozen_states_cannot_do_is_refused(tiny_backbone, monkeypatch):
    words = ["data=sample", "member=frozen", f"backbone.name={tiny_backbone()}"]
    with pytest.raises(WordLabError, match="has 2 layers"):
        job_of(*words).check()
    monkeypatch.setattr("lcp.members.frozen.MAX_POINTS", 10)
    with pytest.raises(WordLabError, match="up to 10"):
        job_of(*words, "member.layers=[2]").check()
    with pytest.raises(WordLabError, match="need a BERT"):
        StateReader(Backbone(str(tiny_backbone("mpnet"))), [1], 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("member=frozen member.alpha=0.001", "alpha must be a number from 0.01"),
        ("member=frozen member.state_gamma=inf", "state_gamma must be a number above 0"),
        ("member=frozen member.window=-1", "window must be a whole number from 0"),
        ("member=frozen member.layers=[]", "layers must be a list"),
        ("member=trees norms=maybe", "norms must be true or false"),
        ("member=random_forest member.trees=2.5", "trees must be a whole number from 1"),
    ],
)
def test_a_setting_out_of_range_is_named(words, message):
    with pytest.raises(WordLabError, match=message):
        job_of("data=sample", *words.split())


def test_a_member_with_no_window_is_blind_to_the_sentence(tmp_path, tiny_backbone):
    folder = run(
        tmp_path, "data=sample", "member=frozen", "member.layers=[1,2]", f"backbone.name={tiny_backbone()}"
    )
    assert folder.metrics()["stages"]["member"]["test"]["pearson"] > 0.7
    items = [item for item in ComplexityDataModule(source="sample").splits.validation if item.token.islower()]
    model = load_model(folder.path)
    assert model.predict(items) == pytest.approx(model.predict([item.bare() for item in items]), abs=1e-4)


@pytest.mark.parametrize(
    "member",
    [
        "member=frozen member.layers=[1] member.window=1 member.state_gamma=1",
        "member=context member.window=1 train.epochs=8 train.learning_rate=3e-3 train.batch_size=16",
    ],
)
def test_a_window_shows_the_neighbours_of_the_word_that_is_meant(member, tmp_path, tiny_backbone):
    """Each sentence has the target twice, so neither the sentence nor the target alone tells the label."""
    lines = ["token,sentence,start,complexity"]
    for token in sorted(
        {item.token for item in ComplexityDataModule(source="sample").splits.train if item.token.isalpha()}
    )[:80]:
        sentence = f"a new {token} or a big {token} or"
        lines += [f"{token},{sentence},6,0.2", f"{token},{sentence},{16 + len(token)},0.8"]
    (tmp_path / "rule.csv").write_text("\n".join(lines))
    words = [*member.split(), f"data.path={tmp_path / 'rule.csv'}", f"backbone.name={tiny_backbone()}"]
    assert run(tmp_path, *words).metrics()["stages"]["member"]["test"]["pearson"] > 0.8


def test_the_context_network_reads_the_full_rows_that_it_trains_on_with_a_gpu(tiny_backbone):
    model = ContextRegressor(Backbone(str(tiny_backbone())), 3, features=2, max_length=32, dropout=0).eval()
    model.describe = lambda items: np.ones((len(items), 2), np.float32)
    examples = Examples.encode(model, ComplexityDataModule(source="sample").splits.train[:20])
    batch = model.collate([examples[index] for index in range(20)])
    torch.testing.assert_close(model(apply_to_collection(batch, Packed, in_full_rows)), model(batch))
