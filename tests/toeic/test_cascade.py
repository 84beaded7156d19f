"""The cascade: its arithmetic with stand-in judges, and its runs on tiny models."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from wordfreq import zipf_frequency

from tests.identities import describe
from tests.toeic_runs import job_and_runner, run, sample_questions, weights
from toeic import Question, Solver
from toeic.cascade.close_calls import CloseCall, close_calls
from toeic.cascade.judge import Judge
from toeic.cascade.panel import Panel
from toeic.cascade.saved import DEFAULT
from toeic.heads import MaskHead
from toeic.module import ToeicModule
from wordlab.cli import main as wordlab
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone

QUESTION = Question("1", "It ", " late.", ("is", "are", "has been", "be"), 0)


class Lookup:
    """A judge with a fixed score for each option's text."""

    def __init__(self, **scores):
        self._scores, self.asked = scores, []

    def scores(self, questions):
        self.asked += questions
        return np.array([[self._scores.get(o, 0.0) for o in (*q.options, "", "", "")][:5] for q in questions])


def first_scores(*rows):
    return np.array([[*row, -np.inf] for row in rows])


def test_contenders_share_their_probability_anew_and_the_rest_keep_theirs():
    judge, first = Lookup(**{"is": 2.0, "are": 9.0}), first_scores([-1, -9, 0, -7], [0, -8, -9, -7])
    revised = Panel([judge], 3, [0.5, 1, 0.25, 0]).revise([QUESTION, QUESTION], first)
    before, after = softmax(first, axis=1), softmax(revised, axis=1)
    shares = softmax([0.5 * -1 + 2 + 0.25 * 1, 0.25 * 2])
    assert after[0, [0, 2]] == pytest.approx(shares * before[0, [0, 2]].sum())
    assert after[0, [1, 3, 4]] == pytest.approx(before[0, [1, 3, 4]])
    assert after[1] == pytest.approx(before[1])
    assert [question.options for question in judge.asked] == [("is", "has been")]


@given(st.lists(st.floats(-9, 0), min_size=4, max_size=4), st.permutations(range(4)), st.integers(0, 3))
def test_neither_the_key_nor_the_order_of_the_options_matters(row, order, answer):
    panel = Panel([Lookup(**{"is": 1.0, "be": -2.0})], 4, [0.3, 0.7, 1, -1])
    shuffled = replace(QUESTION, options=tuple(QUESTION.options[place] for place in order), answer=answer)
    plain = panel.revise([QUESTION], first_scores(row))[0]
    assert panel.revise([shuffled], first_scores(np.array(row)[order]))[0, :4] == pytest.approx(plain[order])


def test_a_close_call_keeps_its_key_only_among_the_contenders():
    questions = [replace(QUESTION, answer=answer) for answer in (3, 0)]
    calls = close_calls(questions, first_scores([-9, 0, -9, -1], [-9, 0, -9, -1]), margin=2)
    assert [call.question.key for call in calls] == ["be", None]


def test_with_no_close_call_no_judge_is_loaded():
    panel = Panel([Judge(lambda: pytest.fail("loaded"))], 3, [1, 1, 0, 0])
    assert panel.revise([QUESTION], first_scores([0, -9, -9, -9])).argmax() == 0


def test_a_judge_abstains_where_an_option_is_too_long_for_it(tiny_backbone):
    judge = Judge(lambda: MaskHead(Backbone(str(tiny_backbone()))))
    too_long, usual = judge.scores([replace(QUESTION, options=("is", "zq " * 100)), QUESTION])
    assert too_long.tolist() == [0, 0, *[-np.inf] * 3] and usual[:4].all()


def test_the_fit_finds_the_weights_that_drew_the_keys_though_some_keys_are_wrong():
    chance, true = np.random.default_rng(0), np.array([0.2, 1.5, -0.8, 0.0])
    evidence = chance.normal(size=(4000, 5, 4)) * 2
    answers = (evidence[:, :4] @ true + chance.gumbel(size=(4000, 4))).argmax(1)
    answers[:160] = chance.integers(4, size=160)
    calls = [CloseCall(0, [0, 1, 2, 3], replace(QUESTION, answer=answer)) for answer in answers]
    panel = Panel([Lookup()], 3, ())
    assert panel.fitted(calls, evidence).weights == pytest.approx(true, abs=0.1)
    assert panel.fitted([], evidence[:0]).weights == [0.5, 0.5, 0, 0]


def test_an_absurd_key_gives_almost_no_gradient_if_keys_may_be_wrong(tiny_backbone):
    scores = torch.tensor(
        [[0.0, -12, -12, -12, -torch.inf], [0, 0, 0, -torch.inf, -torch.inf]], requires_grad=True
    )
    module = ToeicModule(tiny_backbone(), wrong_keys=0.1)
    losses = torch.stack([module.loss(row[None], torch.tensor([1])) for row in scores])
    assert losses.tolist() == pytest.approx([-np.log(0.1 / 4), np.log(3)], abs=1e-3)
    losses.sum().backward()
    assert scores.grad[0].abs().max() < 1e-3 and scores.grad[1, 1] == pytest.approx(-0.6)


def test_the_default_solver_is_the_cascade_experiment():
    job, _ = job_and_runner(["experiment=cascade", "data=sample"])
    assert describe([job.first, [job.start, *job.others], job.margin]) == describe(
        [DEFAULT.first, DEFAULT.judges, DEFAULT.margin]
    )


def test_the_default_solver_weighs_each_term_as_the_docs_say():
    lines = (Path(__file__).parents[2] / "docs/beyond-bertoeic.md").read_text(encoding="utf-8").splitlines()
    names, numbers = (
        next(line for line in lines if line.startswith(start)).strip("| ").split(" | ")[1:]
        for start in ("| Term |", "| Weight |")
    )
    weight = {
        name.lower(): float(n.replace("\N{MINUS SIGN}", "-")) for name, n in zip(names, numbers, strict=True)
    }
    leads = {"roberta-base": 1.0, "modernbert-large": -2.0, "smollm2-360m": 3.0}  # of "has been" over "is"
    expected = (
        sum(weight[model] * lead for model, lead in leads.items())
        + weight["the option's word count"]
        + weight["its zipf frequency"] * (zipf_frequency("has been", "en") - zipf_frequency("is", "en"))
    )

    first, *judges = (leads[one.backbone.label.lower()] for one in (DEFAULT.first, *DEFAULT.judges))
    panel = Panel([Lookup(**{"has been": lead}) for lead in judges], DEFAULT.margin, DEFAULT.weights)
    [revised] = panel.revise([QUESTION], first_scores([0, -9, first, -9]))
    assert revised[2] - revised[0] == pytest.approx(expected)


@pytest.fixture(scope="module")
def cascade_run(tiny_backbone, tmp_path_factory):
    def make(*more):
        return run(
            tiny_backbone("modernbert"),
            runs,
            "cascade=default",
            "augment=none",
            f"cascade.first.backbone.name={tiny_backbone('roberta')}",
            f"cascade.others.causal.backbone.name={tiny_backbone('llama')}",
            *more,
        )

    runs = tmp_path_factory.mktemp("runs")
    return make


def test_a_moved_run_gives_its_own_predictions(cascade_run, tmp_path):
    folder = cascade_run("wrong_keys=0.05", "head.trained_layers=1")
    stored = [
        json.loads(line) for line in folder.predictions_file("finetune", "test").read_text().splitlines()
    ]
    moved = shutil.copytree(folder.path, tmp_path / "moved")
    solutions = Solver.load(moved).solve(sample_questions()[:90])
    # The run is in float32, and the solver in bf16 where that is native.
    expected = np.array([row["probabilities"] for row in stored])
    assert np.abs(np.array([solution.probabilities for solution in solutions]) - expected).mean() < 0.01
    (moved / "model" / "finetune" / "cascade.json").unlink()
    with pytest.raises(WordLabError, match="damaged"):
        Solver.load(moved)


def test_only_close_calls_are_trained_on_and_the_report_lists_the_runs(cascade_run, capsys):
    trained, untrained = (
        cascade_run("wrong_keys=0.05", "head.trained_layers=1", "+finetune.keep=last"),
        cascade_run("finetune.epochs=0"),
    )
    details = trained.metrics()["details"]
    assert 0 < details["finetune"]["examples"] < details["data"]["train"]
    before, after = weights(untrained, "start"), weights(trained, "finetune")
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert any("layers.1." in name for name in changed) and not any("layers.0." in name for name in changed)
    assert wordlab(["report", str(trained.path.parents[1])]) == 0
    assert "mask cascade" in capsys.readouterr().out


def test_a_run_that_starts_from_a_cascade_is_that_cascade(cascade_run, tiny_backbone, tmp_path):
    earlier = cascade_run("wrong_keys=0.05", "head.trained_layers=1")
    again = run(tiny_backbone(), tmp_path, f"init_from={earlier.path}", "augment=none", "finetune.epochs=0")
    before, after = earlier.read_predictions("finetune", "test"), again.read_predictions("start", "test")
    assert [row["prediction"] for row in after] == [row["prediction"] for row in before]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("cascade.first=null", "first model"),
        ("cascade.margin=inf", "cascade.margin"),
        ("cascade.margin=null", "cascade.margin"),
        ("wrong_keys=5%", "wrong_keys"),
        ("head@cascade.first.head=pair", "not trained"),
    ],
)
def test_a_wrong_setting_is_named(cascade_run, setting, cause):
    with pytest.raises(WordLabError, match=cause):
        cascade_run(setting)
