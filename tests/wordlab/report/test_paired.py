import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wordlab.errors import WordLabError
from wordlab.report.paired import accuracy_over_seeds, mcnemar, pearson_bootstrap, pearson_over_seeds, welch


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60))
def test_mcnemar_is_twice_the_binomial_tail(pairs):
    wins, losses = pairs.count((True, False)), pairs.count((False, True))
    tail = sum(math.comb(wins + losses, k) for k in range(min(wins, losses) + 1)) / 2 ** (wins + losses)
    assert mcnemar(*zip(*pairs, strict=True)).p_value == pytest.approx(min(1, 2 * tail))


@pytest.fixture
def scores():
    random = np.random.default_rng(1)
    labels = random.random(120)
    return labels, labels + random.normal(0, 0.22, 120), labels + random.normal(0, 0.2, 120)


def test_the_bootstrap_agrees_with_scipys(scores):
    def gain(labels, first, second, axis):
        return stats.pearsonr(labels, second, axis=axis)[0] - stats.pearsonr(labels, first, axis=axis)[0]

    result = pearson_bootstrap(*scores, [str(row) for row in range(120)])
    theirs = stats.bootstrap(scores, gain, paired=True, method="percentile", random_state=5)
    assert (result.first, result.second) == pytest.approx(np.corrcoef(scores)[0, 1:])
    interval = [float(word) for word in result.evidence.split()[-3::2]]
    assert interval == pytest.approx(list(theirs.confidence_interval), abs=0.005)
    below = np.mean(theirs.bootstrap_distribution <= 0)
    assert result.p_value == pytest.approx(2 * min(below, 1 - below), abs=0.03)


def test_repeats_of_a_target_add_no_evidence(scores):
    targets = [str(row) for row in range(120)]
    repeated = pearson_bootstrap(*(np.tile(column, 9) for column in scores), targets * 9)
    assert repeated.p_value == pytest.approx(pearson_bootstrap(*scores, targets).p_value)


def test_a_model_does_not_differ_from_itself(scores):
    assert pearson_bootstrap(scores[0], scores[1], scores[1], list(map(str, range(120)))).p_value == 1


def test_what_cannot_be_tested_is_refused(scores):
    with pytest.raises(WordLabError, match="undefined"):
        pearson_bootstrap(scores[0], scores[1], [0.3] * 120, list(map(str, range(120))))
    with pytest.raises(WordLabError, match="too few"):
        pearson_bootstrap(*scores, ["a", "b"] * 60)


def test_where_examples_add_no_doubt_the_test_of_seeds_is_welchs():
    first, second = [0.71, 0.74, 0.70], [0.75, 0.79, 0.73, 0.80]
    theirs = stats.ttest_ind(second, first, equal_var=False)
    result = welch(first, second, (0.0, 99), "{:+.6f}")
    assert result.p_value == pytest.approx(theirs.pvalue)
    interval = [float(word) for word in result.evidence.split()[-3::2]]
    assert interval == pytest.approx(list(theirs.confidence_interval()), abs=1e-6)


def test_where_seeds_agree_the_test_of_seeds_is_the_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 80)) < [[0.6], [0.75]]
    expected = stats.ttest_rel(first.astype(float), second.astype(float)).pvalue
    assert accuracy_over_seeds([first] * 3, [second] * 2).p_value == pytest.approx(expected)
    assert accuracy_over_seeds([first] * 3, [first] * 2).p_value == 1


@pytest.mark.parametrize(("of_seeds", "of_examples"), [(0.1, 0), (0, 0.25), (0.05, 0.15)])
def test_equally_good_settings_seldom_pass_for_different(of_seeds, of_examples):
    random = np.random.default_rng(0)

    def answers():
        chance = 0.5 + random.normal(0, of_seeds, (3, 1)) + random.normal(0, of_examples, 300)
        return random.random((3, 300)) < chance

    assert np.mean([accuracy_over_seeds(answers(), answers()).p_value < 0.05 for _ in range(600)]) < 0.06


def test_pearson_over_seeds_adds_the_variance_of_scipys_bootstrap(scores):
    def gain(labels, *models, axis):
        pearsons = [stats.pearsonr(labels, model, axis=axis)[0] for model in models]
        return np.mean(pearsons[3:], axis=0) - np.mean(pearsons[:3], axis=0)

    labels, random = scores[0], np.random.default_rng(2)
    first, second = (model + random.normal(0, 0.08, (3, 120)) for model in scores[1:])
    ours, theirs = ([stats.pearsonr(labels, model)[0] for model in side] for side in (first, second))
    error = stats.bootstrap(
        (labels, *first, *second), gain, paired=True, method="percentile", random_state=5
    ).standard_error
    result = pearson_over_seeds(labels, first, second, [str(row) for row in range(120)])
    assert (result.first, result.second) == pytest.approx((np.mean(ours), np.mean(theirs)))
    assert result.p_value == pytest.approx(welch(ours, theirs, (error**2, 119), "{}").p_value, abs=0.02)
