"""Every backbone gives what plain transformers gives, or is refused for the true reason."""

import io
import json

import numpy as np
import pytest
import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer as Backend
from tokenizers import models, pre_tokenizers, processors

from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.encoder import Encoder
from wordlab.models.packing import pack
from wordlab.models.text_model import TextModel
from wordlab.models.tokenizer import Tokenizer

WORDS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "a", *(f"w{number}" for number in range(94))]
SETTINGS = {
    "vocab_size": len(WORDS),
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 40,
    "initializer_range": 0.1,
    "pad_token_id": 1,
    "bos_token_id": 2,
    "eos_token_id": 3,
}
CAUSAL = {
    "gpt2": {},
    "llama": {},
    "opt": {"word_embed_proj_dim": 16, "ffn_dim": 64},
    "bloom": {},
    "gpt_neox": {},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 8},
    "qwen2": {},
    "gemma2": {"head_dim": 16, "final_logit_softcapping": 0.5, "sliding_window": 8},
    "cohere": {"logit_scale": 0.25},
    "falcon": {},
    "mpt": {"max_seq_len": 40},
    "mamba": {},
    "bert": {"is_decoder": True},
    "roberta": {"is_decoder": True},
}
MASKED = {
    "albert": {"embedding_size": 16},
    "camembert": {},
    "convbert": {"embedding_size": 32},
    "deberta": {"relative_attention": True},
    "deberta-v2": {"relative_attention": True, "conv_kernel_size": 3},
    "fnet": {},
    "mobilebert": {"embedding_size": 16, "intra_bottleneck_size": 16},
    "modernbert": {"return_dict": False, "cls_token_id": 2, "sep_token_id": 3},
    "mpnet": {},
    "squeezebert": {"embedding_size": 32},
    "xlm-roberta": {},
}
SEQUENCES = [np.random.default_rng(n).integers(5, 100, n, dtype=np.int32) for n in (7, 31, 3, 18)]
SEQUENCES.append(SEQUENCES[1][:7])
READ = [(1, 30), (0, 6), (3, 0), (4, 2), (2, 2), (1, 4)]


class States(TextModel):
    encode = collate = forward = None

    def __init__(self, folder, **options):
        super().__init__(Backbone(str(folder)), 64, **options)


class Masked(States):
    masked_lm = True


class Causal(States):
    causal_lm = True


def word_tokenizer(single="[CLS] $A [SEP]", pair="[CLS] $A [SEP] $B [SEP]", words=WORDS, **named):
    backend = Backend(models.WordLevel({word: index for index, word in enumerate(words)}, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    if single:
        templates = {"single": single} | ({"pair": pair} if pair else {})
        frame = [("[CLS]", 2), ("[SEP]", 3)]
        backend.post_processor = processors.TemplateProcessing(**templates, special_tokens=frame)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **{"mask_token": "[MASK]"} | named)


@pytest.fixture
def save(tmp_path):
    def make(kind, task, tokenizer=None, **own):
        known = transformers.AutoConfig.for_model(kind)
        settings = {name: value for name, value in SETTINGS.items() if hasattr(known, name)}
        config = transformers.AutoConfig.for_model(kind, **settings | own)
        torch.manual_seed(0)
        build = getattr(transformers, task, None) or getattr(transformers, f"AutoModel{task}").from_config
        build(config).save_pretrained(tmp_path)
        (tokenizer or word_tokenizer()).save_pretrained(tmp_path)
        return tmp_path

    return make


def reconfigure(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))
    return folder


@torch.no_grad()
def assert_plain(model, folder, task):
    plain = getattr(transformers, f"AutoModel{task}").from_pretrained(folder, return_dict=True)
    outputs = [plain(torch.from_numpy(sequence).long()[None])[0][0] for sequence in SEQUENCES]
    expected = torch.stack([outputs[sequence][position] for sequence, position in READ])
    actual = model.encoder(pack(SEQUENCES, READ))
    torch.testing.assert_close(actual, expected, atol=1e-5 * float(expected.abs().max()), rtol=0)


@pytest.mark.parametrize("kind", CAUSAL)
def test_a_causal_model_gives_its_plain_logits_and_serves_no_other_head(save, kind):
    folder = reconfigure(save(kind, "ForCausalLM", **CAUSAL[kind]), architectures=None)
    model = Causal(folder)
    assert_plain(model, folder, "ForCausalLM")
    assert model.max_length == {"bloom": 64, "mamba": 64, "roberta": 38}.get(kind, 40)
    with pytest.raises(WordLabError, match=r"not a masked language model.*head=causal"):
        Masked(folder)
    with pytest.raises(WordLabError, match="no token sees the text after it"):
        States(folder)


@pytest.mark.parametrize("kind", MASKED)
def test_a_masked_model_gives_its_plain_outputs_and_is_not_causal(save, kind):
    folder = reconfigure(save(kind, "ForMaskedLM", **MASKED[kind]), architectures=None)
    assert_plain(Masked(folder), folder, "ForMaskedLM")
    model = States(folder)
    model.encoder.take_pooler()
    assert_plain(model, folder, "")
    model.encoder(pack([np.full(model.max_length, 9, np.int32)])).sum().backward()
    with pytest.raises(WordLabError, match=r"not a left-to-right.*sees those after it"):
        Backbone(str(folder)).check_causal_lm()


@pytest.mark.parametrize(
    ("kind", "task", "own"),
    [
        ("bert", "BertLMHeadModel", {}),
        ("llama", "ForCausalLM", {"is_causal": False}),
        ("xlnet", "ForCausalLM", {"d_head": 16, "d_inner": 64}),
    ],
)
def test_a_causal_name_does_not_excuse_a_model_that_sees_ahead(save, monkeypatch, kind, task, own):
    if kind == "xlnet":
        monkeypatch.delitem(SETTINGS, "max_position_embeddings")
    with pytest.raises(WordLabError, match=r"not a left-to-right.*sees those after it"):
        Causal(save(kind, task, **own))


@pytest.mark.parametrize(("kind", "task"), [("bert", "BertLMHeadModel"), ("albert", "ForPreTraining")])
def test_a_masked_lm_head_is_found_under_other_names(save, kind, task):
    folder = save(kind, task)
    assert_plain(Masked(folder), folder, "ForMaskedLM")


def test_a_causal_model_needs_its_output_layer(save):
    with pytest.raises(WordLabError, match="saved without the layer that predicts"):
        Causal(save("llama", ""))


def test_the_width_is_that_of_the_states(save):
    folder = save("opt", "ForCausalLM", **CAUSAL["opt"])
    model = States(folder, any_direction=True)
    assert_plain(model, folder, "")
    assert model.encoder.width == 16


@pytest.mark.parametrize(("kind", "task"), [("t5", ""), ("t5", "T5EncoderModel"), ("bart", "ForSeq2SeqLM")])
def test_an_encoder_decoder_is_refused_as_one(save, kind, task):
    sizes = {"t5": {"d_ff": 8, "num_decoder_layers": 1}, "bart": {"decoder_layers": 1}}[kind]
    folder = save(kind, task, **sizes)
    for head in (States,) if task == "T5EncoderModel" else (States, Masked, Causal):
        with pytest.raises(WordLabError, match="encoder-decoder"):
            head(folder)


def test_a_model_that_needs_more_than_tokens_is_refused_when_it_loads(save):
    with pytest.raises(WordLabError, match=r"token ids alone.*language"):
        States(save("xmod", ""))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"intermediate_size": 48}, "do not have the sizes in its config"),
        ({"model_type": "novel"}, "does not know its model_type"),
        ({"model_type": "novel", "auto_map": {"AutoConfig": "novel.Config"}}, "code of its own"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused(save, changes, cause):
    with pytest.raises(WordLabError, match=cause):
        States(reconfigure(save("bert", ""), **changes))


@pytest.mark.parametrize(("kind", "head"), [("bert", Masked), ("llama", Causal)])
def test_the_usual_models_load_without_a_trial(save, monkeypatch, kind, head):
    folder = save(kind, f"For{head.__name__}LM")
    monkeypatch.setattr(torch.nn.Embedding, "forward", None)
    head(folder)


def test_a_trial_leaves_the_random_numbers_alone(save):
    transformer = Backbone(str(save("albert", "", hidden_dropout_prob=0.5))).load_model().train()
    before = torch.get_rng_state()
    assert Encoder(transformer).sees_ahead and transformer.training
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: word_tokenizer(mask_token=None), "no mask token"),
        (lambda: word_tokenizer(mask_token="<new>"), "ids up to 100, but the model knows only 100"),
        (lambda: word_tokenizer(words=[*WORDS, "b", "c"]), "ids up to 101"),
        (lambda: transformers.ByT5Tokenizer(), "no fast version"),
    ],
)
def test_a_tokenizer_that_does_not_suit_is_refused(save, make, cause):
    with pytest.raises(WordLabError, match=cause):
        Masked(save("bert", "ForMaskedLM", make()))


def test_a_special_token_that_is_never_used_need_not_be_known(save):
    States(save("bert", "", word_tokenizer(mask_token="<new>")))


@pytest.mark.parametrize(
    ("templates", "frame"),
    [
        ({"pair": "[CLS] $A [SEP] [SEP] $B [SEP]"}, [[2], [3, 3], [3]]),
        ({"pair": None}, [[2], [3], [3]]),
        ({"single": "[CLS] $A", "pair": "[CLS] $A [CLS] $B"}, [[2], [2], []]),
        ({"single": None}, [[], [], []]),
    ],
)
def test_texts_are_framed_as_the_templates_say(templates, frame):
    tokenizer = Tokenizer(word_tokenizer(**templates))
    assert [ids.tolist() for ids in (tokenizer.opening, tokenizer.separator, tokenizer.closing)] == frame


@pytest.mark.parametrize(
    ("tokenizer", "ids", "start"),
    [
        ({"single": "[SEP] [CLS] $A"}, {"bos_token_id": 7}, [3, 2]),
        ({}, {"bos_token_id": 7, "eos_token_id": 8}, [7]),
        ({}, {"eos_token_id": [8, 9]}, [8]),
        ({"eos_token": "[SEP]"}, {"bos_token_id": 50256}, [3]),
    ],
)
def test_a_text_starts_with_a_token_that_the_model_knows(tokenizer, ids, start):
    config = transformers.Qwen2Config(vocab_size=100, **ids)
    assert Tokenizer(word_tokenizer(**{"single": None} | tokenizer)).start(config).tolist() == start


def test_a_model_with_no_token_to_start_from_is_refused():
    with pytest.raises(WordLabError, match="Set bos_token_id"):
        Tokenizer(word_tokenizer(single=None)).start(transformers.Qwen2Config())


TEXTS = ["the manager signed the report", "a quick reply was sent to every client", "prices rose in may"]


def save_sentencepiece(folder, kind, name):
    pieces = io.BytesIO()
    own = {
        "deberta-v2": {"control_symbols": ["[CLS]", "[SEP]", "[MASK]", "[PAD]"], "unk_piece": "[UNK]"},
        "llama": {"model_type": "bpe"},
    }[kind]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS),
        model_writer=pieces,
        vocab_size=60,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **own,
    )
    transformers.AutoConfig.for_model(kind).save_pretrained(folder)
    (folder / name).write_bytes(pieces.getvalue())
    tokenizer_class = {"deberta-v2": "DebertaV2Tokenizer", "llama": "LlamaTokenizer"}[kind]
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": tokenizer_class}))
    return sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())


SENTENCEPIECE = pytest.mark.parametrize(
    ("kind", "name"), [("deberta-v2", "spm.model"), ("llama", "tokenizer.model")]
)


@SENTENCEPIECE
def test_a_sentencepiece_file_is_enough(tmp_path, kind, name):
    expected = save_sentencepiece(tmp_path, kind, name).encode(TEXTS)
    tokenizer = Tokenizer(Backbone(str(tmp_path)).load_tokenizer())
    assert tokenizer.ids(TEXTS) == expected
    tokenizer.save(tmp_path / "copy")
    assert Tokenizer(Backbone(str(tmp_path / "copy")).load_tokenizer()).ids(TEXTS) == expected


@SENTENCEPIECE
@pytest.mark.parametrize("kept", [0, 100])
def test_a_cut_sentencepiece_file_is_named(tmp_path, kind, name, kept):
    save_sentencepiece(tmp_path, kind, name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(WordLabError, match=f"{name} is damaged"):
        Backbone(str(tmp_path)).load_tokenizer()
