import argparse
import json
import re
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from wordfreq import word_frequency

from tests.identities import digest
from tests.toeic.augment.corpora import corpus_of, sentence_of, uses
from toeic.augment import Corpus, ExamStrategy, PosStrategy, Strategy, generate
from toeic.augment.exam import strategy as strategy_module
from toeic.augment.exam.drafts import Draft, Drafter
from toeic.augment.exam.scorer import OptionScorer
from toeic.augment.origins import Generated
from toeic.cli import augment as command
from toeic.datamodule import ToeicDataModule
from toeic.question import BLANK, Question
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone

pytestmark = pytest.mark.nltk_data

SAMPLE = Corpus(["sample"])
TAGGED = """
    they/PRP decide/VB decided/VBD deciding/VBG decision/NN decisions/NNS decisive/JJ decisively/RB today/NN
    the/DT parcel/NN has/VBZ been/VBN sent/VBN in/IN spite/NN of/IN rain/NN
    sends/VBZ or/CC sending/VBG an/DT invoice/NN by/IN themselves/PRP although/IN late/JJ
    an/DT hour/NN an/DT office/NN an/DT engine/NN an/DT apple/NN a/DT unit/NN a/DT uniform/NN
"""


@pytest.fixture(scope="module")
def exam(tiny_backbone):
    return ExamStrategy(Backbone(str(tiny_backbone("roberta"))), margin=2)


@pytest.fixture(scope="module")
def questions(exam):
    """Scored by a stand-in, for which the answer scores 0 and a rival what `verdict` says."""

    def make(size, seed=0, held_out=(), corpus=SAMPLE, verdict=lambda rival: -9, **changes):
        def scores(self, drafts):
            return [np.array([0, *map(verdict, draft.rivals)]) for draft in drafts]

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(OptionScorer, "scores", scores)
            return generate(corpus, replace(exam, **changes), size, seed, held_out)

    return make


@pytest.fixture(scope="module")
def small_corpus(tmp_path_factory):
    lines = [[(*word.split("/"), "_") for word in line.split()] for line in TAGGED.strip().splitlines()]
    # Each copy ends differently, so that it counts as a new sentence.
    sentences = [[*words, (f"room{number}", "NN", "_")] for words in lines for number in range(12)]
    return corpus_of(tmp_path_factory.mktemp("exam"), sentences)


def drafts_of(corpus):
    tagged = corpus.tagged()
    return list(Drafter(tagged, np.arange(len(tagged)), seed=0))


def test_each_type_offers_what_it_is_named_for(small_corpus):
    offered = {}
    for draft in drafts_of(small_corpus):
        offered.setdefault((draft.type, draft.answer), set()).update(draft.rivals)

    assert offered["family", "decisively"] == {
        *("decide", "decided", "deciding", "decision", "decisions", "decisive")
    }
    assert "decision" not in offered["family", "decisions"]
    assert {"have been sent", "will send", "sending", "to send"} <= offered["verb", "has been sent"]
    assert not {"is sent", "will be sent"} & offered["verb", "has been sent"]  # they differ in tense alone
    assert offered["pronoun", "themselves"] == {"they", "them", "their", "theirs"}
    assert "despite" not in offered["preposition", "in spite of"]
    assert ("preposition", "of") not in offered
    assert not {"though", "while"} & offered["connective", "although"]
    assert offered["vocabulary", "invoice"] == {"office", "engine", "apple"}
    assert not {("vocabulary", "hour"), ("vocabulary", "unit")} & set(offered)
    assert {"rain", "unit", "hour", "apple"} <= offered["vocabulary", "parcel"]


@settings(max_examples=2)
@given(seed=st.integers(-5, 2**70), smaller=st.integers(0, 700))
def test_the_guarantees_hold(questions, seed, smaller):
    made = questions(700, seed)
    tagged = SAMPLE.tagged()

    assert len({question.fingerprint for question in made}) == 700
    assert set(uses(made)) <= set(tagged.texts(np.arange(len(tagged))))
    for question in made:
        assert question.text.count(BLANK) == 1
        assert len({option.casefold() for option in question.options}) == 4
        spelling = r"[A-Z][a-z ]+" if question.key[0].isupper() else r"[a-z ]+"
        assert all(re.fullmatch(spelling, option) for option in question.options)
    assert chisquare(np.bincount([question.answer for question in made])).pvalue > 0.001
    assert list(questions(smaller, seed)) == made[:smaller]
    assert list(questions(20, seed + 1)) != made[:20]
    statistics = json.loads(json.dumps(made.statistics()))
    assert (statistics["sentences_used"], statistics["most_uses"]) == (
        len(uses(made)),
        max(uses(made).values()),
    )
    assert statistics["types"] == Counter(row["strategy"] for row in made.rows())
    assert len(statistics["types"]) == 6


def test_sentences_are_reused_only_when_they_run_out(questions):
    assert max(uses(questions(100)).values()) == 1


def test_the_commonest_option_is_seldom_right_even_if_the_backbone_favours_rare_rivals(questions):
    made = questions(400, verdict=lambda rival: -9 - word_frequency(rival, "en"))
    commonest = [max(one.options, key=lambda option: word_frequency(option, "en")) for one in made]
    assert np.mean([one.key == option for one, option in zip(made, commonest, strict=True)]) < 0.37


def test_the_hardest_of_the_clearly_wrong_rivals_stay(exam, monkeypatch):
    verdicts = {
        "kept": [-1, -9, -2.5, -3, -4, -5],  # the first rival fits almost as well, and the second is easy
        "beaten": [-1, -0.5, -7, -8, -9],
        "too few": [-1, -2, -2, -8, -9],
    }
    drafts = [
        Draft("family", 0, "", "", name, list("abcde"[: len(row) - 1])) for name, row in verdicts.items()
    ]
    monkeypatch.setattr(
        OptionScorer, "scores", lambda self, block: [np.array(verdicts[one.answer]) for one in block]
    )
    assert [(one.answer, one.rivals) for one in exam._checked(iter(drafts))] == [("kept", ["c", "d", "e"])]


def test_held_out_sentences_give_no_question(questions):
    held_out = [replace(question, answer=None) for question in questions(30)]
    made = questions(700, held_out=held_out)
    assert not set(uses(made)) & set(map(sentence_of, questions(30)))
    assert made.statistics()["sentences_held_out"] == 30


def test_a_corpus_that_cannot_fill_the_set_names_the_most_it_gives(questions, small_corpus):
    def never(rival):
        raise AssertionError("A size beyond the drafts needs no scores.")

    drafts = len(drafts_of(small_corpus))
    for size, limit in [(10**9, r"\d+"), (drafts + 1, drafts)]:
        with pytest.raises(WordLabError, match=f"at most {limit} exam"):
            questions(size, corpus=small_corpus, verdict=never)
    with pytest.raises(WordLabError, match=r"Set the size to \d+") as refusal:
        questions(drafts, corpus=small_corpus)
    most = int(re.search(r"size to (\d+)", str(refusal.value))[1])
    assert len(questions(most, corpus=small_corpus)) == most
    with pytest.raises(WordLabError, match="at most"):
        questions(most + 1, corpus=small_corpus)


def test_the_scorer_gives_the_mask_heads_scores_and_keeps_them(exam, monkeypatch):
    from toeic.heads import MaskHead
    from wordlab.models.scoring import score

    drafts = Random(0).sample(drafts_of(SAMPLE), 25)
    scores = OptionScorer(exam.backbone).scores(drafts)
    alone = [
        Question("", draft.before, draft.after, (option,))
        for draft in drafts
        for option in (draft.answer, *draft.rivals)
    ]
    assert list(map(len, scores)) == [1 + len(draft.rivals) for draft in drafts]
    assert np.concatenate(scores) == pytest.approx(
        score(MaskHead(exam.backbone, length_bonus=0), alone)[:, 0].numpy(), abs=0.1
    )

    monkeypatch.delattr(OptionScorer, "_head")
    assert np.array_equal(np.concatenate(OptionScorer(exam.backbone).scores(drafts)), np.concatenate(scores))


def test_a_runs_questions_are_counted_without_scoring(exam, monkeypatch):
    monkeypatch.delattr(OptionScorer, "scores")
    data = ToeicDataModule(bank="sample")
    assert isinstance(exam, Strategy) and Generated(SAMPLE, PosStrategy(), 50).promised(data, seed=0) is None
    assert Generated(SAMPLE, exam, 50).promised(data, seed=0) == 50
    with pytest.raises(WordLabError, match="at most"):
        Generated(SAMPLE, exam, 10**6).promised(data, seed=0)


def test_the_backbone_and_the_margin_are_part_of_a_runs_identity(exam):
    assert len({digest(one) for one in (exam, replace(exam, margin=3), ExamStrategy(margin=2))}) == 3
    with pytest.raises(WordLabError, match="margin"):
        ExamStrategy(margin=-1)


def test_the_command_takes_a_backbone_for_exam_alone(exam, tmp_path, monkeypatch):
    def augment(*arguments):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        arguments += ("--backbone", exam.backbone.name, "--size", "3", "-o", str(tmp_path / "set.jsonl"))
        return command.run(parser.parse_args(["sample", *arguments]))

    monkeypatch.setattr(strategy_module, "_BLOCK", 40)
    assert augment("--strategy", "exam") == 0
    written = [json.loads(line) for line in (tmp_path / "set.jsonl").read_text().splitlines()]
    assert written == list(generate(SAMPLE, ExamStrategy(exam.backbone), 3, 0).rows())
    with pytest.raises(WordLabError, match="uses no model"):
        augment("--strategy", "pos")
