import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn_metrics

from lcp.metrics import bootstrap_interval, evaluate, evaluate_closely, regression_metrics

GRADES = st.integers(0, 20).map(lambda grade: grade / 20)  # coarse, so that there are ties


def rows_of(predictions, labels, corpus=""):
    return [
        {"prediction": p, "complexity": y, "corpus": corpus} for p, y in zip(predictions, labels, strict=True)
    ]


@given(st.lists(st.tuples(GRADES, GRADES), min_size=4, max_size=40))
def test_measures_agree_with_scipy_and_scikit_learn(pairs):
    predictions, labels = zip(*pairs, strict=True)
    assume(len(set(predictions)) > 1 and len(set(labels)) > 1)
    ours, pearson = evaluate(rows_of(predictions, labels)), stats.pearsonr(predictions, labels)
    expected = {
        "pearson": pearson.statistic,
        "spearman": stats.spearmanr(predictions, labels).statistic,
        "mae": sklearn_metrics.mean_absolute_error(labels, predictions),
        "mse": sklearn_metrics.mean_squared_error(labels, predictions),
        "r2": sklearn_metrics.r2_score(labels, predictions),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert ours["pearson_interval"] == pytest.approx(list(pearson.confidence_interval()), abs=1e-5)


def test_nearly_constant_predictions_still_have_their_correlation():
    labels = torch.linspace(0, 1, 50, dtype=torch.float64)
    assert regression_metrics(0.3 + 1e-6 * labels, labels)["pearson"] == pytest.approx(1)


def test_small_errors_on_close_labels_keep_their_r2():
    labels, predictions = [0.300, 0.302, 0.304], [0.301, 0.303, 0.301]
    expected = sklearn_metrics.r2_score(labels, predictions)
    assert evaluate(rows_of(predictions, labels))["r2"] == pytest.approx(expected)


def test_what_is_undefined_is_none():
    constant = evaluate(rows_of([0.3] * 5, [0.1, 0.2, 0.3, 0.4, 0.5]))
    assert [constant[name] for name in ("pearson", "spearman", "pearson_interval")] == [None] * 3
    lone = evaluate(rows_of([0.3], [0.5]))
    assert (lone["pearson"], lone["r2"], lone["mae"]) == (None, None, pytest.approx(0.2))


def test_predictions_that_are_not_numbers_have_no_measures():
    assert set(regression_metrics(torch.tensor([0.1, torch.nan, 0.3]), torch.arange(3)).values()) == {None}


def test_each_interval_says_its_kind():
    labels = np.random.default_rng(0).random(40)
    rows = [row | {"token": f"w{n}"} for n, row in enumerate(rows_of(labels**3, labels, "bible"))]
    fisher = pytest.approx(list(stats.pearsonr(labels**3, labels).confidence_interval()))
    close = evaluate_closely(rows)
    for part in (evaluate(rows), close["by_corpus"]["bible"]):
        assert part["pearson_interval_kind"] == "fisher" and part["pearson_interval"] == fisher
    for part in (close, close["by_subtask"]["single"]):
        assert part["pearson_interval_kind"] == "bootstrap" and part["pearson_interval"] != fisher


def test_by_corpus():
    rows = rows_of([0, 1], [0, 1], "bible") + rows_of([0, 1], [1, 0], "biomed") + rows_of([0], [0])
    metrics = evaluate(rows)
    pearsons = {name: corpus["pearson"] for name, corpus in metrics["by_corpus"].items()}
    assert pearsons == pytest.approx({"bible": 1, "biomed": -1})
    assert metrics["count"] == 5


def test_the_bootstrap_resamples_whole_targets():
    random = np.random.default_rng(0)
    labels = random.random(300)
    predictions = labels + random.normal(0, 0.3, 300)
    rows = [
        {"token": f"w{n}", "complexity": label, "prediction": prediction}
        for n, (label, prediction) in enumerate(zip(labels, predictions, strict=True))
    ]
    expected = stats.bootstrap(
        (labels, predictions),
        lambda x, y, axis: stats.pearsonr(x, y, axis=axis).statistic,
        paired=True,
        method="percentile",
        n_resamples=2000,
        random_state=1,
    ).confidence_interval
    assert bootstrap_interval(rows) == pytest.approx(list(expected), abs=0.008)
    assert bootstrap_interval(rows * 4) == pytest.approx(bootstrap_interval(rows))  # repeats add nothing
    assert bootstrap_interval(rows[:5]) is None
