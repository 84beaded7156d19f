import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp.blend import Blend
from lcp.reading import make_item
from lcp.regression.conformal import conformal_rank, kinds_of, rows_for
from lcp.stack.fitting import OutOfFold, cross_fit, fit_blend
from wordlab.errors import WordLabError


def draw(rows, seed):
    """Even kinds follow the first member and odd ones the second, with more noise on hard items."""
    random = np.random.default_rng(seed)
    predictions, kinds = random.uniform(0.2, 0.7, (rows, 3)), random.integers(4, size=rows)
    truth = predictions[np.arange(rows), kinds % 2]
    labels = truth + 0.15 * truth * random.normal(size=rows)
    return OutOfFold(predictions, labels, kinds, random.integers(5, size=rows))


def test_each_kind_finds_its_member():
    stack = fit_blend(draw(4000, 0), 0.9)
    assert stack.weights == pytest.approx(np.array([[1, 0, 0], [0, 1, 0]] * 2), abs=0.05)
    assert stack.weights.min() >= 0


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals_hold_new_labels_whether_easy_or_hard(coverage):
    new = draw(20_000, 1)
    stack = Blend.from_json(fit_blend(draw(8000, 0), coverage).as_json())
    prediction, low, high = stack(new.predictions, new.kinds).T
    held, hard = (low <= new.labels) & (new.labels <= high), prediction > 0.45
    assert [held[hard].mean(), held[~hard].mean()] == pytest.approx([coverage] * 2, abs=0.035)
    assert (high - low)[hard].mean() > 1.3 * (high - low)[~hard].mean()


def test_a_rare_kind_has_its_own_width_and_an_unseen_one_the_whole_scale():
    random = np.random.default_rng(0)

    def rows(kinds):
        labels = 0.5 + np.where(kinds == 1, 0.15, 0.02) * random.normal(size=len(kinds))
        return OutOfFold(np.full((len(kinds), 1), 0.5), labels, kinds, kinds)

    stack, new = fit_blend(rows(np.repeat([0, 1], [2000, 150])), 0.9), rows(np.ones(5000, int))
    _, low, high = stack(new.predictions, new.kinds).T
    assert ((low <= new.labels) & (new.labels <= high)).mean() == pytest.approx(0.9, abs=0.06)
    assert stack(new.predictions[:1], [3])[0, 1:].tolist() == [0, 1]


def test_intervals_widen_where_members_disagree():
    random = np.random.default_rng(0)
    gap = random.uniform(0, 0.2, 2000)
    seen = OutOfFold(
        0.5 + np.outer(gap, [-1, 1]), 0.5 + gap * random.normal(size=2000), *np.zeros((2, 2000), int)
    )
    (_, low, high), (_, wide_low, wide_high) = fit_blend(seen, 0.9)(
        np.array([[0.5, 0.5], [0.3, 0.7]]), [0, 0]
    )
    assert wide_high - wide_low > 2 * (high - low)


def test_a_folds_labels_have_no_say_in_its_estimates():
    seen = draw(1000, 0)
    own, before = seen.folds == 0, cross_fit(seen, 0.9)
    seen.labels[own] = 1
    after = cross_fit(seen, 0.9)
    assert np.array_equal(after[own], before[own]) and not np.allclose(after[~own], before[~own])


@given(st.integers(0, 1000), st.integers(10, 60), st.booleans())
def test_every_estimate_lies_in_its_interval_and_on_the_scale(seed, rows, constant):
    seen = draw(rows, seed)
    if constant:
        seen.predictions[:], seen.labels[:] = 0.5, 0.5
    asked = np.random.default_rng(seed).integers(2, size=(8, 3)).astype(float)
    prediction, low, high = fit_blend(seen, 0.9)(asked, np.arange(8) % 4).T
    assert ((low >= 0) & (low <= prediction) & (prediction <= high) & (high <= 1)).all()
    assert constant or (low < high).all()


def test_the_conformal_rank_counts_the_new_row():
    assert [conformal_rank(rows, 0.9) for rows in (9, 19, 100)] == [9, 18, 91]
    with pytest.raises(WordLabError, match="too few"):
        conformal_rank(8, 0.9)


def test_kinds_and_what_a_rare_one_borrows():
    pairs = [("A sea wall.", "sea"), ("A sea wall.", "sea wall"), ("Sea!", "Sea"), ("", "sea wall")]
    assert kinds_of([make_item(*pair) for pair in pairs]).tolist() == [0, 1, 2, 3]
    kinds = np.repeat([0, 1, 2], [300, 5, 20])
    assert [rows_for(kind, kinds).sum() for kind in range(4)] == [300, 305, 325, 325]
