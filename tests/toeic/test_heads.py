"""The heads against the plain computation."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

from tests.toeic_runs import sample_questions
from toeic.heads import CausalHead, FilledHead, MaskHead, PairHead
from toeic.question import GAP, Question
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.examples import Examples
from wordlab.models.scoring import score

QUESTIONS = [
    *sample_questions()[:12],
    Question("first", "", " it rained, we left.", ("Although", "In spite of")),
    Question("quoted", 'He said "', '" twice.', ("yes", "no", "perhaps not", "never", "why")),
]


def load(kind, folder, **settings):
    return kind(Backbone(str(folder)), **settings)


def spaced(question, option):
    return " " + option if question.before.endswith(" ") else option


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert"])
@torch.no_grad()
def test_mask_scores_sum_log_probabilities_from_left_to_right_with_a_bonus_for_each(tiny_backbone, kind):
    folder = tiny_backbone(kind)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForMaskedLM.from_pretrained(folder)
    scores = score(load(MaskHead, folder), QUESTIONS, bf16=False)
    for question, row in zip(QUESTIONS, scores, strict=True):
        for column, option in enumerate(question.options):
            whole = tokenizer(question.filled(option), return_offsets_mapping=True)
            start, end = len(question.before.rstrip()), len(question.before) + len(option)
            inside = [place for place, span in enumerate(whole.offset_mapping) if start < span[1] <= end]
            total = 1.8 * len(inside)
            for shown, place in enumerate(inside):
                ids = torch.tensor(whole.input_ids)
                ids[inside[shown:]] = tokenizer.mask_token_id
                total += model(ids[None]).logits[0, place].log_softmax(-1)[whole.input_ids[place]].item()
            assert row[column].item() == pytest.approx(total, abs=1e-3)
        assert (row[len(question.options) :] == -torch.inf).all()


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
@torch.no_grad()
def test_causal_probabilities_are_those_of_the_completed_texts(tiny_backbone, kind):
    folder = tiny_backbone(kind)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    questions = [*QUESTIONS, Question("no word", "They went ", " home.", ("", "to", "at the"))]
    scores = score(load(CausalHead, folder, max_length=128), questions, bf16=False)
    for question, row in zip(questions, scores, strict=True):
        texts = [question.filled(option).replace("  ", " ") for option in question.options]
        inputs = [torch.tensor([tokenizer.encode(text)[:-1]]) for text in texts]
        totals = torch.stack([-model(ids, labels=ids).loss * (ids.shape[1] - 1) for ids in inputs])
        torch.testing.assert_close(row[: len(texts)].log_softmax(0), totals.log_softmax(0), atol=1e-3, rtol=0)


def test_a_masked_lm_is_never_read_from_left_to_right(tiny_backbone):
    with pytest.raises(WordLabError, match="not a left-to-right"):
        load(CausalHead, tiny_backbone("roberta"))


@pytest.mark.parametrize("kind", ["roberta", "modernbert"])
def test_only_the_top_layers_get_gradients(tiny_backbone, kind):
    head = load(MaskHead, tiny_backbone(kind), trained_layers=1)
    examples = Examples.encode(head, QUESTIONS[:2])
    head(head.collate([examples[0], examples[1]]))[:, 0].sum().backward()
    lower, upper = (
        [weight.grad is not None for weight in layer.parameters()] for layer in head.encoder.layers
    )
    assert all(upper) and not any(lower)
    assert all(weight.grad is None for weight in head.encoder.transformer.base_model.embeddings.parameters())


@pytest.mark.parametrize("kind", ["bert", "roberta", "electra"])
@pytest.mark.parametrize(
    ("head_class", "input_of"),
    [
        (PairHead, lambda question, option: (question.text, spaced(question, option))),
        (FilledHead, Question.filled),
    ],
)
@torch.no_grad()
def test_pair_and_filled_scores_follow_the_papers_equations(tiny_backbone, kind, head_class, input_of):
    folder = tiny_backbone(kind)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    head = load(head_class, folder, max_length=128)
    for question, row in zip(QUESTIONS, score(head, QUESTIONS, bf16=False), strict=True):
        inputs = [input_of(question, option) for option in question.options]
        first_states = model(**tokenizer(inputs, padding=True, return_tensors="pt"))[0][:, 0]
        expected = first_states @ head.scorer.weight[0] + head.scorer.bias
        torch.testing.assert_close(row[: len(inputs)], expected, atol=1e-5, rtol=1e-4)


def test_one_token_options_and_a_passages_blanks_share_one_pass(tiny_backbone):
    head, options = load(MaskHead, tiny_backbone()), ("the", "to", "of", "in")
    passage = [
        Question("1", "We went ", f" it {GAP} May.", options),
        Question("2", f"We went {GAP} it ", " May.", options),
    ]
    batch = head.collate([Examples.encode(head, passage)[index] for index in (0, 1)])
    assert len(batch.sequences.owners) == 1
    assert batch.sequences.ids[batch.sequences.read].tolist() == [head.tokenizer.mask_id] * 2


@pytest.mark.parametrize(
    ("before", "after", "options", "are_sentences"),
    [
        ("The lift is shut. ", " Thank you.", ("Use the stairs.", "Is the soup hot today?"), True),
        ("The lift is shut. ", ". Thank you.", ("Use the stairs", "The soup is hot"), True),
        ("", ", we left.", ("In spite of it", "Because of that"), False),
        ("We flew to ", ".", ("New York", "San Francisco"), False),
    ],
)
def test_sentences_are_scored_by_what_the_passage_adds(
    tiny_backbone, monkeypatch, before, after, options, are_sentences
):
    head, question = load(MaskHead, tiny_backbone()), Question("1", before, after, options)
    actual = score(head, [question], bf16=False)[0, :2]
    monkeypatch.setattr("toeic.heads.likelihood.takes_a_sentence", lambda question: False)
    in_context, alone = score(head, [question, replace(question, before="", after="")], bf16=False)[:, :2]
    torch.testing.assert_close(actual, in_context - alone * are_sentences, atol=1e-3, rtol=0)


@pytest.mark.parametrize(("kind", "backbone"), [(MaskHead, "bert"), (CausalHead, "llama")])
@pytest.mark.parametrize("after", [" home.", "", f" {GAP}."])
def test_no_word_is_scored_and_does_not_win_for_free(tiny_backbone, kind, backbone, after):
    question = Question("1", "They went ", after, ("", "to", "at the"))
    assert (score(load(kind, tiny_backbone(backbone)), [question])[0, :3] < 0).all()


@pytest.fixture(scope="module")
def short_heads(tiny_backbone):
    return [load(kind, tiny_backbone("roberta"), max_length=40) for kind in (MaskHead, PairHead, FilledHead)]


@given(left=st.integers(0, 120), right=st.integers(0, 120))
def test_a_long_sentence_is_cut_around_the_blank(short_heads, left, right):
    question = Question("1", "the " * left + "new ", " for" + " of" * right, ("plan", "has been sent out"))
    for head in short_heads:
        (pieces,) = head.encode([question])
        batch = head.collate([Examples.encode(head, [question])[0]]).sequences
        assert batch.owners.shape[1] == 40 or (batch.owners.shape[1] < 40 and left + right < 40)
        assert pieces[-2:] == head.tokenizer.ids([" plan", " has been sent out"])
        context = head.tokenizer._backend.decode([token for piece in pieces[:-2] for token in piece])
        assert ("new ___ for" if isinstance(head, PairHead) else "new for") in context


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@pytest.mark.parametrize("head", [MaskHead, PairHead, FilledHead])
def test_special_tokens_in_users_text_stay_text(tiny_backbone, kind, head):
    typed = "<mask> [MASK] [SEP] </s> <s> [CLS] <pad> "
    question = replace(QUESTIONS[0], before=typed, options=("[SEP]", "<mask>"))
    tokens = {token for piece in load(head, tiny_backbone(kind)).encode([question])[0] for token in piece}
    assert tokens.isdisjoint(AutoTokenizer.from_pretrained(tiny_backbone(kind)).all_special_ids)


@pytest.mark.parametrize("architectures", [["ElectraForPreTraining"], None])
def test_a_discriminator_gets_an_error_and_never_a_random_head(tiny_backbone, tmp_path, architectures):
    folder = shutil.copytree(tiny_backbone("electra"), tmp_path / "electra")
    config = json.loads((folder / "config.json").read_text()) | {"architectures": architectures}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(WordLabError, match=r"no pretrained masked-LM head.*head=pair"):
        load(MaskHead, folder)
