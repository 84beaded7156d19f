"""Each family's export, by its card's example, against WordLab on text that the export's own check lacks."""

import json
import shutil
from functools import partial

import pytest
import torch
from pytorch_lightning import Trainer
from safetensors.torch import load_file

import lcp
import toeic
from lcp.blend import save_regressors
from lcp.reading import make_item
from lcp.regressor import TextRegressor
from tests.export.cards import card_of, examples, exported, run_example
from tests.stored.answers import in_float32
from tests.toeic_runs import sample_questions
from toeic.export import forms
from toeic.heads import CausalHead, FilledHead, MaskHead, PairHead
from wordlab.cli import main
from wordlab.models.backbone import Backbone
from wordlab.models.saving import FreshModel, SavedModel, save_model

PAIRS = [
    ("The tribunal's verdict was appealed.", "tribunal"),
    ("Write [SEP] or </s> after the mitochondrial membrane.", "mitochondrial membrane"),
    ("Cats sleep, " * 40 + "and dogs bark.", "dogs"),
]


class OwnHead(FilledHead):
    def forward(self, batch):
        return 2 * super().forward(batch)


@pytest.fixture(autouse=True)
def float32():
    with in_float32():
        yield


def as_if_trained(kind, backbone, **settings):
    """With no bias left at 0 and no scale at 1, which would hide a layer that went missing."""
    torch.manual_seed(0)
    model = FreshModel(partial(kind, **settings), Backbone(str(backbone))).load()
    for name, weight in model.named_parameters():
        weight.data += torch.randn_like(weight) * (0.5 if name.startswith("scorer") else 0.05)
    model.trained_on = {"abc", "def"}
    return model


def saved_head(kind, backbone, folder):
    head = as_if_trained(kind, backbone, max_length=128)
    head.temperature.fill_(1.7)
    save_model(head, folder)
    return folder


def saved_member(backbone, folder, reads="token", bias=0.5):
    member = as_if_trained(TextRegressor, backbone, input=reads, max_length=24)
    member.output.bias.data.fill_(bias)
    member.dense.weight.data *= 3  # into tanh's bends
    save_regressors(folder, {"member": {"member": 1.0}}, {"member": member})
    return folder


def solved(model):
    return [one.probabilities for one in toeic.Solver.load(model).solve(sample_questions()[:6])]


def assert_close(found, expected, tolerance):
    torch.testing.assert_close(torch.tensor(found), torch.tensor(expected), atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    ("kind", "family", "loader"),
    [
        *(
            (kind, family, "MultipleChoice")
            for kind in (PairHead, FilledHead)
            for family in ("bert", "roberta", "distilbert", "electra", "modernbert")
        ),
        *((MaskHead, family, "MaskedLM") for family in ("bert", "roberta", "distilbert", "modernbert")),
        (CausalHead, "llama", "CausalLM"),
    ],
)
def test_a_head_predicts_the_same_in_transformers(tiny_backbone, tmp_path, kind, family, loader):
    source = saved_head(kind, tiny_backbone(family), tmp_path / "saved")
    folder, expected = exported(source, tmp_path / "out"), solved(source)
    example = run_example(folder)
    assert type(example["model"]).__name__.endswith(loader)
    found = [example["probabilities"](one.text, one.options) for one in sample_questions()[:6]]
    assert_close(found, expected, 1e-4)
    assert_close(solved(folder), expected, 1e-6)
    assert SavedModel(folder).trained_on == {"abc", "def"}


@pytest.fixture(scope="module")
def wide_electra(tiny_backbone, tmp_path_factory):
    """As the base and large ones, whose embeddings are as wide as their layers."""
    from transformers import AutoConfig, AutoModel

    folder = shutil.copytree(tiny_backbone("electra"), tmp_path_factory.mktemp("wide") / "electra")
    AutoModel.from_config(AutoConfig.from_pretrained(folder, embedding_size=32)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("family", "reads"),
    [
        ("bert", "sentence"),
        ("roberta", "token"),
        ("roberta", "sentence"),
        ("distilbert", "sentence"),
        ("electra", "sentence"),
        ("wide electra", "sentence"),
        ("modernbert", "sentence"),
    ],
)
def test_a_member_predicts_the_same_in_transformers(tiny_backbone, wide_electra, tmp_path, family, reads):
    backbone = wide_electra if family == "wide electra" else tiny_backbone(family)
    source = saved_member(backbone, tmp_path / "saved", reads)
    folder, expected = exported(source, tmp_path / "out"), lcp.Predictor.load(source).predict(PAIRS)
    assert 0 < min(expected) < max(expected) - 0.005 < 0.995
    example = run_example(folder)
    assert type(example["model"]).__name__.endswith("ForSequenceClassification")
    assert_close([example["complexity"](*pair) for pair in PAIRS], expected, 1e-3)
    assert_close(lcp.Predictor.load(folder).predict(PAIRS), expected, 1e-5)
    # The backbone is there once.
    sizes = [sum(file.stat().st_size for file in one.rglob("*.safetensors")) for one in (folder, source)]
    assert sizes[0] < 1.1 * sizes[1]


def test_the_example_clamps_as_wordlab_does(tiny_backbone, tmp_path):
    folder = exported(saved_member(tiny_backbone(), tmp_path / "saved", bias=5), tmp_path / "out")
    assert run_example(folder)["complexity"](*PAIRS[0]) == 1


def test_a_rescaled_backbone_trains_on_from_its_own_weights(tiny_backbone, tmp_path):
    source = saved_member(tiny_backbone("modernbert"), tmp_path / "saved")
    module = lcp.ComplexityModule(init_from=SavedModel(exported(source, tmp_path / "out")))
    module.save_model(tmp_path / "again")
    first, second = (load_file(one / "member/model.safetensors") for one in (source, tmp_path / "again"))
    torch.testing.assert_close(first, second, atol=0, rtol=0)

    trainer = Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(module)
    trainer.save_checkpoint(tmp_path / "last.ckpt")
    lcp.ComplexityModule.load_from_checkpoint(tmp_path / "last.ckpt").save_model(tmp_path / "resumed")
    items = [make_item(*pair) for pair in PAIRS]
    expected = lcp.Predictor.load(source).predict(items)
    for name in ("again", "resumed"):
        assert lcp.Predictor.load(tmp_path / name).predict(items) == expected


@pytest.mark.parametrize(
    ("kind", "family", "reason"),
    [
        (OwnHead, "bert", "a class of its own"),
        (FilledHead, "bert", "predictions differed by"),
        (FilledHead, "eurobert", "no class that computes this head"),
    ],
)
def test_a_model_with_no_faithful_form_says_so_and_still_works(
    tiny_backbone, tmp_path, monkeypatch, capsys, kind, family, reason
):
    monkeypatch.setattr(forms, "_SMALL", 1.0)  # where tanh bends
    source = saved_head(kind, tiny_backbone(family), tmp_path / "saved")
    folder = exported(source, tmp_path / "out")
    for text in (capsys.readouterr().err, card_of(folder)):
        assert "self-contained WordLab model" in text and reason in text
    assert len(examples(folder)) == 1 and "Solver" in run_example(folder)
    assert solved(folder) == solved(source)


def test_no_path_of_this_machine_is_exported(tiny_backbone, tmp_path, capsys):
    source = saved_head(MaskHead, tiny_backbone(), tmp_path / "saved")
    for name, key in [("config.json", "_name_or_path"), ("tokenizer_config.json", "vocab_file")]:
        content = json.loads((source / name).read_text())
        (source / name).write_text(json.dumps(content | {key: "/home/alice/bert"}))
    assert not any(b"alice" in file.read_bytes() for file in exported(source, tmp_path / "out").iterdir())

    (source / "notes.json").write_text(json.dumps({"words": "/home/alice/words.txt"}))
    assert main(["export", str(source), "-o", str(tmp_path / "second")]) == 2
    assert "another machine will not have" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "saved"]
