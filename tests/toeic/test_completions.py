"""For every family of tokenizer, a head scores the tokens of the completed sentence."""

import functools

import pytest
import transformers
from hypothesis import example, given
from hypothesis import strategies as st

from tests.backbones import _byte_pairs, _sample_text, _word_pieces
from toeic.heads.completions import complete
from toeic.question import GAP, Question
from wordlab.models.tokenizer import Tokenizer


def trained(kind, **settings):
    return kind(**settings).train_new_from_iterator(_sample_text(), 900, show_progress=False)


FAMILIES = {
    "word pieces": _word_pieces,
    "byte pairs": _byte_pairs,
    "unigrams": lambda: trained(transformers.XLMRobertaTokenizer),
    "spaced pairs": lambda: trained(transformers.LlamaTokenizer, mask_token="<mask>"),
}


@functools.cache
def tokenizers(family):
    plain = FAMILIES[family]()
    return Tokenizer(plain), lambda text: plain.encode(text, add_special_tokens=False)


@pytest.mark.parametrize("family", FAMILIES)
@example(before="Please send the ", after=".", options=["report", "reports"])
@given(
    before=st.sampled_from(["", "We have ", 'He said "', "They work", "Dear Sir,\n", "It is (", "A  "]),
    after=st.sampled_from(
        ["", ".", " by Friday.", "'s office", "ing late", ", Zoë.", '" twice', ".\nThanks"]
    ),
    options=st.lists(
        st.sampled_from(["to send", "to", "sent", "etc.", "ed", "$5", "naïve", "it, too"]),
        min_size=2,
        max_size=5,
    ),
)
def test_the_parts_join_up_to_the_completed_sentence(family, before, after, options):
    tokenizer, encode = tokenizers(family)
    ((left, right, pieces),) = complete(tokenizer, [Question("1", before, after, tuple(options))], reach=64)
    assert [left + own + right for own in pieces] == [encode(before + option + after) for option in options]
    assert all(pieces)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_option_keeps_what_it_shares_with_the_others_and_takes_no_context(family):
    tokenizer, encode = tokenizers(family)
    question = Question("1", "We want ", " today.", ("to send it", "to mail it", ""))
    ((left, right, pieces),) = complete(tokenizer, [question], reach=64)
    assert (left, left + right, pieces[2]) == (encode("We want"), encode("We want today."), [])


@pytest.mark.parametrize("family", ["word pieces", "byte pairs", "unigrams"])
def test_another_blank_is_one_mask_and_adds_no_space_after_it(family):
    tokenizer, encode = tokenizers(family)
    question = Question("1", f"Send {GAP}, or ", f" the {GAP}.", ("call", "mail"))
    ((left, right, (call, _)),) = complete(tokenizer, [question], reach=64, mask_gaps=True)
    word = encode("Send a")[-1]
    masked = [tokenizer.mask_id if token == word else token for token in encode("Send a, or call the a.")]
    assert left + call + right == masked and masked.count(tokenizer.mask_id) == 2
