import os
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import scale
from transformers import AutoModelForCausalLM, AutoTokenizer

from lcp.datamodule import ComplexityDataModule
from lcp.reading import make_item
from lcp.regression.covariance import deal_batches, likelihood_gradient
from lcp.regression.process import GaussianProcess, Inputs, Projection
from lcp.saved import load_model
from lcp.states.domains import Domains
from lcp.states.surprisal import Surprisals, prepare_surprisals
from tests.lcp.lcp_runs import job_of, run
from wordlab.errors import WordLabError
from wordlab.launch.config import config_errors
from wordlab.models.backbone import Backbone
from wordlab.report.variants import Differences, Source, Variant
from wordlab.runs.folder import find_runs
from wordlab.training.settings import Runtime


def random_inputs(rows, seed=0):
    random = np.random.default_rng(seed)
    features, *states = (random.normal(size=(rows, width)).astype("f") for width in (4, 3, 5))
    return Inputs(features, states, random.random(rows) < 0.3)


def fit(inputs, labels, counts=None, steps=30):
    counts = np.ones(len(labels), int) if counts is None else counts
    return GaussianProcess.fit(inputs, labels, counts, np.arange(len(labels)), steps, seed=0)


@pytest.fixture
def tiny_member(tiny_backbone):
    return [
        "member=gaussian",
        *(f"member.views.{name}=null" for name in ("bert_large", "roberta", "bert_window")),
        "member.views.bert.layers=[1,2]",
        "member.views.minilm_window.layers=[1]",
        "member.views.minilm_window.window=1",
        "member.steps=10",
        f"backbone.name={tiny_backbone()}",
        f"member.language_model.name={tiny_backbone('llama')}",
    ]


def test_a_view_is_scikit_learns_principal_components():
    inputs = random_inputs(50)
    ours = Projection.fit(inputs.states)(inputs).views[:, 1].numpy()
    theirs = PCA(3).fit_transform(scale(inputs.states[1].astype(float))) / np.sqrt(5 * 2)
    assert cdist(ours, ours) == pytest.approx(cdist(theirs, theirs), abs=1e-4)


def test_predictions_are_scikit_learns_with_the_learnt_covariance(monkeypatch, tmp_path):
    monkeypatch.setattr("lcp.regression.process._CHUNK", 16)
    known, asked, random = random_inputs(50), random_inputs(20, seed=1), np.random.default_rng(2)
    labels, counts = random.random(50), random.integers(1, 4, 50)
    fit(known, labels, counts, steps=5).save(tmp_path / "process.npz")
    process = GaussianProcess.load(tmp_path / "process.npz")
    slopes, feature_weights, view_weights, scales, noise = map(np.asarray, vars(process.covariance).values())

    def gram(inputs):
        ones, others = process.projection(inputs), process.projection(known)
        total = (ones.features.numpy() * slopes) @ (others.features.numpy() * slopes).T
        for term in range(2):
            apart = cdist(ones.features, others.features, "sqeuclidean", w=feature_weights[term])
            for view, weight in enumerate(view_weights[term]):
                apart += weight * cdist(ones.views[:, view], others.views[:, view], "sqeuclidean")
            total += np.outer(scales[term][ones.kinds], scales[term][others.kinds]) / (1 + apart)
        return total

    shared, own = noise[:, known.is_phrase.astype(int)]
    ridge = KernelRidge(alpha=1, kernel="precomputed")
    ridge.fit(gram(known), labels - labels.mean(), sample_weight=1 / (shared + own / counts))
    assert process.predict(asked) == pytest.approx(labels.mean() + ridge.predict(gram(asked)), abs=1e-4)


def test_the_gradient_is_the_slope_of_scipys_likelihood():
    random = np.random.default_rng(0)
    root, change, labels = random.normal(size=(6, 9)), random.normal(size=(6, 6)), random.normal(size=6)
    matrix, change = root @ root.T, 1e-6 * (change + change.T)
    below, above = (multivariate_normal.logpdf(labels, cov=matrix + sign * change) for sign in (-1, 1))
    gradient = likelihood_gradient(torch.tensor(matrix), torch.tensor(labels)).numpy()
    assert (gradient * change).sum() == pytest.approx((below - above) / 2, rel=1e-4)


def test_the_covariance_learns_which_feature_and_view_matter_and_which_kind_is_noisy():
    inputs = random_inputs(300)
    noise = np.random.default_rng(1).normal(size=300) * np.where(inputs.is_phrase, 0.6, 0.1)
    learnt = fit(inputs, np.cos(1.5 * inputs.features[:, 2]) + inputs.states[0][:, 0] / 2 + noise).covariance
    assert learnt.feature_weights.sum(dim=0).argmax() == 2
    useful, useless = learnt.view_weights.sum(dim=0)
    assert useful > 2 * useless
    of_words, of_phrases = learnt.noise.sum(dim=0)
    assert of_phrases > 3 * of_words


@pytest.mark.parametrize("rows", [1, 200])
def test_equal_labels_are_predicted_back(rows):
    process = fit(random_inputs(rows), np.full(rows, 0.25), steps=200)
    assert process.predict(random_inputs(5, seed=1)) == pytest.approx(0.25, abs=1e-3)


def test_batches_hold_each_row_once_and_cut_few_targets():
    targets = np.random.default_rng(0).integers(0, 1500, 5000)
    batches = deal_batches(targets, seed=0)
    assert sorted(torch.cat(batches).tolist()) == list(range(5000))
    assert sum(len(set(targets[rows])) for rows in batches) < len(set(targets)) + len(batches)


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_surprisals_are_the_language_models_own(kind, tiny_backbone, tmp_path):
    name, phrases = tiny_backbone(kind), ["harbour wall", "old stone harbour", "a xylophonist", "a b c d e f"]
    items = [make_item("", phrase) for phrase in phrases]
    saved = prepare_surprisals(Backbone(str(name)), items[:2], Runtime("cpu"), tmp_path)
    shutil.copytree(saved, tmp_path / saved.name)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)

    def surprisal(text):
        ids = tokenizer(f" the {text}".rstrip(), add_special_tokens=False, return_tensors="pt").input_ids
        return model(ids, labels=ids).loss.nan_to_num().item() * (ids.shape[1] - 1)

    for phrase, found in zip(phrases, Surprisals(tmp_path, Runtime("cpu"))(items), strict=True):
        phrase = " ".join(phrase.split()[:4])
        head, *others = phrase.split()
        first, each = surprisal(head) - surprisal(""), (surprisal(phrase) - surprisal(head)) / len(others)
        assert found == pytest.approx([first, each, first + each], rel=2e-3)


def test_domains_are_scikit_learns_naive_bayes_tempered():
    random, words = np.random.default_rng(0), ["tide", "rope", "gene", "cell", "vote", "law"]
    corpora = ["sea"] * 70 + ["lab"] * 60
    shares = {"sea": [0.4, 0.3, 0.1, 0.05, 0.1, 0.05], "lab": [0.05, 0.05, 0.4, 0.3, 0.1, 0.1]}
    sentences = [" ".join(random.choice(words, 16, p=shares[corpus])) for corpus in corpora]
    items = [replace(make_item(s, s.split()[0]), corpus=c) for s, c in zip(sentences, corpora, strict=True)]
    counts = CountVectorizer().fit(sentences)
    bayes = MultinomialNB(alpha=0.5, fit_prior=False).fit(counts.transform(sentences), corpora)

    asked = make_item("tide gene unknown gene law", "law")
    expected = softmax(bayes.predict_log_proba(counts.transform([asked.sentence]))[0, ::-1] / np.sqrt(4))
    found = Domains.fit(items)([asked, asked.bare(), make_item("quite new", "new")])
    assert found == pytest.approx(np.array([expected - 0.5, [0, 0], [0, 0]]))
    assert Domains.fit(items[:80]) is None


def test_a_moved_run_predicts_the_same_with_no_cache(tiny_member, tmp_path, monkeypatch):
    lines = ["token,sentence,complexity,corpus"]
    for item in ComplexityDataModule(source="sample").splits.train[:150]:
        lines.append(f"{item.token},see the {item.token} now,{item.complexity},new")
        lines.append(f"old {item.token},see the old {item.token} now,{item.complexity},old")
    (tmp_path / "rated.csv").write_text("\n".join(lines))
    folder = run(tmp_path, *tiny_member, f"data.path={tmp_path / 'rated.csv'}")
    assert folder.metrics()["stages"]["member"]["test"]["pearson"] > 0.7
    assert (folder.models / "member/surprisal").is_dir() and (folder.models / "member/domains.npz").exists()

    rows = folder.read_predictions("member", "test")
    items = [make_item(row["sentence"], row["token"]) for row in rows]
    bare = load_model(folder.path).predict([item.bare() for item in items])
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "empty"))
    model = load_model(shutil.move(folder.path, tmp_path / "moved"))
    mixed = model.predict([asked for item in items for asked in (item, item.bare())])
    assert mixed[::2] == pytest.approx([row["prediction"] for row in rows], abs=1e-3)
    assert mixed[1::2] == pytest.approx(bare, abs=1e-3)


def test_the_neighbours_count_in_a_sentence_and_a_bare_word_gets_their_mean(tiny_member, tmp_path):
    tokens = sorted(
        {item.token for item in ComplexityDataModule(source="sample").splits.train if item.token.isalpha()}
    )
    lines = ["token,sentence,start,complexity"]
    for token in tokens[:80]:
        sentence = f"a new {token} or a big {token} or"
        lines += [f"{token},{sentence},6,0.2", f"{token},{sentence},{16 + len(token)},0.8"]
    (tmp_path / "rule.csv").write_text("\n".join(lines))
    folder = run(tmp_path, *tiny_member, f"data.path={tmp_path / 'rule.csv'}")
    assert folder.metrics()["stages"]["member"]["test"]["pearson"] > 0.8
    assert load_model(folder.path).predict([make_item("", tokens[90])]) == pytest.approx(0.5, abs=0.01)


@pytest.mark.slow
def test_two_ranks_with_an_empty_cache_give_one_ranks_predictions(tiny_member, tmp_path):
    words = ["data=sample", *tiny_member, "trainer.accelerator=cpu"]
    command = [
        sys.executable,
        "-m",
        "lcp.train",
        *words,
        "trainer.devices=2",
        f"output_dir={tmp_path / 'two'}",
    ]
    subprocess.run(
        command, env=os.environ | {"WORDLAB_CACHE": str(tmp_path / "cache")}, check=True, timeout=300
    )
    two, one = (
        [row["prediction"] for row in folder.read_predictions("member", "test")]
        for folder in (*find_runs(tmp_path / "two"), run(tmp_path / "one", *words))
    )
    assert two == pytest.approx(one, abs=1e-3)


def test_a_member_trained_on_a_word_list_ignores_sentences(tiny_member, tmp_path):
    items = ComplexityDataModule(source="sample").splits.train[:100]
    (tmp_path / "list.csv").write_text(
        "\n".join(["token,complexity", *(f"{item.token},{item.complexity}" for item in items)])
    )
    model = load_model(run(tmp_path, *tiny_member, f"data.path={tmp_path / 'list.csv'}").path)
    asked = [make_item("We saw the old harbour wall.", token) for token in ("harbour", "harbour wall")]
    assert model.predict(asked) == pytest.approx(model.predict([item.bare() for item in asked]))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("member.views.bert=null member.views.minilm_window=null", "one view or more"),
        ("+member.views.extra=bert", "one view or more"),
        ("member.views.bert.layers=[3]", "has 2 layers"),
        ("member.steps=0", "steps must be"),
        ("member.views.bert.backbone=roberta_base backbone.name=null", "not a backbone"),
        ("member.language_model.name=null", "name must be"),
        ("member.language_model.name={bert}", "not a left-to-right"),
    ],
)
def test_bad_settings_are_refused(words, message, tiny_member, tiny_backbone, monkeypatch):
    monkeypatch.setattr("lcp.members.gaussian._FEWEST_PHRASES", 0)
    with pytest.raises(WordLabError, match=message), config_errors():
        job_of("data=sample", *tiny_member, *words.format(bert=tiny_backbone()).split()).check()


def test_a_report_tells_members_with_other_inputs_apart(tiny_member):
    changes = [[], ["member.views.bert=null"], ["member.language_model=null"]]
    jobs = [job_of("data=sample", *tiny_member, *change) for change in changes]
    run = SimpleNamespace(stages={}, created=0)
    models = [Variant([Source(job.variant(), run, "member", job.code())]) for job in jobs]
    assert list(map(Differences(models, (), prefix="member.").of, models)) == [
        None,
        "input=minilm_window",
        "surprisal=false",
    ]


def test_too_many_rows_are_refused(tiny_member, monkeypatch):
    monkeypatch.setattr("lcp.members.gaussian.MAX_POINTS", 10)
    with pytest.raises(WordLabError, match="up to 10 different training rows"):
        job_of("data=sample", *tiny_member).check()
