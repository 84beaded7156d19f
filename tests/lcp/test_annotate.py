from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp import Predictor
from lcp.annotate import MAX_CHARACTERS, annotate
from lcp.annotate.page import band, render_page
from wordlab.errors import WordLabError

BY_LENGTH = Predictor(
    SimpleNamespace(name="<u>length", predict=lambda items: np.array([len(i.token) / 20 for i in items]))
)


class Page(HTMLParser):
    def __init__(self, text, title="title"):
        super().__init__()
        self.elements, self.paragraphs, self.in_paragraph, self.in_main = [], [], False, False
        self.feed(render_page(annotate(text, BY_LENGTH), title))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.in_main |= tag == "main"
        if tag == "p" and self.in_main:
            self.paragraphs.append("")
            self.in_paragraph = True

    def handle_endtag(self, tag):
        self.in_main &= tag != "main"
        self.in_paragraph &= tag != "p"

    def handle_data(self, data):
        if self.in_paragraph:
            self.paragraphs[-1] += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]


def test_each_word_is_scored_in_its_own_sentence():
    words = annotate("Dr. Li ran,\nran. Go!\n \n\nEnd", BY_LENGTH).words
    assert [(word.paragraph, word.item.sentence, word.item.start, word.score) for word in words] == [
        (1, "Dr. Li ran, ran.", 0, 0.1),
        (1, "Dr. Li ran, ran.", 4, 0.1),
        (1, "Dr. Li ran, ran.", 7, 0.15),
        (1, "Dr. Li ran, ran.", 12, 0.15),
        (1, "Go!", 0, 0.1),
        (2, "End", 0, 0.15),
    ]


def test_what_counts_as_a_word():
    text = "Don’t e-mail 'jo@example.org' 3rd 1,200 B12 cafe\u0301 (https://example.org/a) www.example.org so"
    tokens = [word.item.token for word in annotate(text, BY_LENGTH).words]
    assert tokens == ["Don’t", "e", "mail", "B12", "cafe\u0301", "so"]


def test_the_hardest_words_are_listed_once_per_lemma():
    hardest = annotate("A study. Studies studied mice, a mouse’s tail.", BY_LENGTH).hardest(3)
    assert [(word.lemma, word.item.token, uses) for word, uses in hardest] == [
        ("study", "Studies", 3),
        ("mouse", "mouse’s", 2),
        ("tail", "tail", 1),
    ]


@pytest.mark.parametrize(("text", "count"), [("and so on " * 500, 1500), ("a" + "-" * 5000 + "b", 2)])
def test_a_text_without_full_stops_gets_short_contexts(text, count):
    words = annotate(text, BY_LENGTH).words
    assert len(words) == count
    assert max(len(word.item.sentence) for word in words) <= 1000


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no words"), ("12 + 3rd", "no words"), ("a" * (MAX_CHARACTERS + 1), "limit")],
    ids=["empty", "numbers", "too long"],
)
def test_unusable_texts_are_refused(text, message):
    with pytest.raises(WordLabError, match=message):
        annotate(text, BY_LENGTH)


def test_the_page_keeps_paragraphs_and_shows_scores():
    page = Page("A  lighthouse,\nkeeper.\n\n\n(1) extraordinary")
    assert page.paragraphs == ["A lighthouse,\nkeeper.", "(1) extraordinary"]
    shaded = [(found["data-score"], found["class"]) for _, found in page.elements if "data-score" in found]
    assert shaded == [("0.05", "b0"), ("0.50", "b3"), ("0.30", "b1"), ("0.65", "b4")]
    assert page.values("href") == ["#word-4", "#word-2", "#word-3", "#word-1"]
    assert sorted(page.values("id")) == ["word-1", "word-2", "word-3", "word-4"]


def test_the_shade_matches_the_score_shown():
    assert [band(score) for score in (0, 0.2449, 0.2451, 0.35, 1)] == [0, 0, 1, 2, 4]


def test_markup_in_the_text_stays_text():
    text = '<script src="x.js"></script> &amp; {{ title }}'
    page = Page(text, title="</title><img src=x>")
    assert page.paragraphs == [text]
    assert not {"script", "img", "u", "link"} & {tag for tag, _ in page.elements}
    assert page.values("src") == []


@given(st.lists(st.text(max_size=8) | st.sampled_from([" ", ". ", "\n", "\n\n", "It's", "<b>", "&lt;"])))
def test_no_text_is_lost_and_offsets_hold(parts):
    text = "Word " + "".join(parts)
    assert " ".join(Page(text).paragraphs).split() == text.split()
    annotation = annotate(text, BY_LENGTH)
    for word in annotation.words:
        assert word.item.sentence.startswith(word.item.token, word.item.start)
        assert annotation.paragraphs[word.paragraph - 1].startswith(word.item.token, word.offset)
