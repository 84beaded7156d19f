import random

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from lcp.datamodule import ComplexityDataModule
from lcp.reading import make_item
from lcp.regressor import TextRegressor
from lcp.saved import load_model
from tests.lcp.lcp_runs import run
from wordlab.models.backbone import Backbone
from wordlab.models.scoring import score


def write_rule(path, decided_by):
    """Rows whose label follows from the target alone, or from the rest of the sentence alone."""
    chance, lines = random.Random(0), ["token,sentence,complexity"]
    for number in range(200):
        ending, place = chance.choice(["ing", "tion"]), chance.choice(["office", "city"])
        token = f"{chance.choice('bcdfg')}{chance.choice('aeiou')}{chance.choice('lmnrs')}{ending}"
        is_hard = ending == "tion" if decided_by == "token" else place == "city"
        lines.append(f"{token},The {token} is in {place} {number}.,{0.8 if is_hard else 0.2}")
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("member", "kind"),
    [("token", "bert"), ("sentence", "roberta"), ("svm", "bert"), ("random_forest", "bert")],
)
def test_each_kind_learns(member, kind, tmp_path, tiny_backbone):
    data = write_rule(tmp_path / "rule.csv", "sentence" if member == "sentence" else "token")
    training = ["train.learning_rate=2e-3", "train.batch_size=16", "train.epochs=25"]
    settings = [f"backbone.name={tiny_backbone(kind)}", *training] if member in ("token", "sentence") else []
    metrics = run(tmp_path, f"member={member}", f"data.path={data}", *settings).metrics()
    assert metrics["stages"]["member"]["test"]["pearson"] > 0.9
    assert metrics["stages"]["member"]["test"]["mae"] < 0.15
    assert metrics["flags"] == []


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_the_network_is_transformers_own_regressor(kind, tiny_backbone):
    folder = str(tiny_backbone(kind))
    ours = TextRegressor(Backbone(folder), "sentence", max_length=12, dropout=0.1)
    theirs = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=1).eval()
    head = theirs.classifier
    dense, output = (theirs.bert.pooler.dense, head) if kind == "bert" else (head.dense, head.out_proj)
    ours.dense.load_state_dict(dense.state_dict())
    ours.output.load_state_dict(output.state_dict())
    texts = ["The sea.", "They went over the sea " + "and back " * 20]
    inputs = AutoTokenizer.from_pretrained(folder)(
        [f" {text}" for text in texts], truncation=True, max_length=12, padding=True, return_tensors="pt"
    )
    outputs = score(ours, [make_item(text, "sea") for text in texts], bf16=False)
    torch.testing.assert_close(outputs, theirs(**inputs).logits)


@pytest.mark.parametrize(
    ("settings", "estimator"),
    [
        (["member=svm"], SVR(gamma=1.0)),
        (
            ["member=random_forest", "member.trees=5"],
            RandomForestRegressor(5, max_features="sqrt", random_state=0),
        ),
    ],
)
def test_a_saved_baseline_predicts_what_scikit_learn_does(settings, estimator, tmp_path):
    splits = ComplexityDataModule(source="sample").splits
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), max_features=3000, dtype=np.float32)
    pipeline = make_pipeline(tfidf, estimator)
    pipeline.fit([item.token for item in splits.train], [item.complexity for item in splits.train])
    expected = pipeline.predict([item.token for item in splits.validation]).clip(0, 1)
    model = load_model(run(tmp_path, "data=sample", *settings).path)
    assert model.predict(splits.validation) == pytest.approx(expected, abs=1e-5)


def test_labels_that_never_vary_are_flagged_and_leave_no_nan(tmp_path):
    path = tmp_path / "flat.csv"
    path.write_text("token,complexity\n" + "".join(f"word{number},0.5\n" for number in range(50)))
    metrics = run(tmp_path, "member=svm", f"data.path={path}").metrics()
    assert metrics["score"] is None
    assert metrics["stages"]["member"]["test"]["mae"] == pytest.approx(0)
    assert "chance level" in metrics["flags"][0]
