import pytest

from tests.reports import job, without_downloads
from wordlab.errors import WordLabError


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    without_downloads(monkeypatch)


@pytest.mark.parametrize(
    ("task", "overrides", "nearest"),
    [
        ("toeic", "+learning_rate=1e-2", "finetune.learning_rate"),
        ("toeic", "+finetune.lr=1e-2", "finetune.learning_rate"),
        ("toeic", "+augment.sise=5", "augment.size"),
        ("toeic", "augment=none +corpus.source=a.txt", "corpus.sources"),
        ("toeic", "augment=exam +augment.margin=3", "augment.strategy.margin"),
        ("toeic", "init_from=somewhere +head.max_len=9", "head.max_length"),
        ("toeic", "cascade=default +cascade.margins=3", "cascade.margin"),
        ("toeic", "cascade=default +cascade.others.causal.heads=3", "cascade.others.causal.head"),
        ("toeic", "+trainer.device=2", "trainer.devices"),
        ("toeic", "+seeds=1", "seed"),
        ("lcp", "+learning_rate=1e-2", "train.learning_rate"),
        ("lcp", "member=svm +train.epoch=1", "train.epochs"),
        ("lcp", "member=svm +members.bert_token.train.epoch=1", "members.bert_token.train.epochs"),
        ("lcp", "member=svm +backbone.nam=x", "backbone.name"),
        ("lcp", "+backbones.robert.name=x", "backbones.roberta"),
        ("lcp", "member=svm +member.C=1", "member.c"),
        ("lcp", "stack=quick +stack.fold=3", "stack.folds"),
        ("lcp", "member=gaussian +member.views.bert.layer=3", "member.views.bert.layers"),
    ],
)
def test_a_key_that_no_setting_defines_is_refused_with_the_nearest(task, overrides, nearest):
    with pytest.raises(WordLabError, match="There is no setting called") as refusal:
        job(task, *overrides.split())
    assert nearest in str(refusal.value).partition("Did you mean ")[2].rstrip("?").split(" or ")


@pytest.mark.parametrize(
    "overrides",
    [
        "augment.size=200",
        "+finetune.keep=best",
        "+mine.rate=2e-5 finetune.learning_rate=${mine.rate}",
    ],
)
def test_ignored_keys_and_those_that_a_value_refers_to_are_allowed(overrides):
    assert (
        job("toeic", "augment=none", *overrides.split()).variant() == job("toeic", "augment=none").variant()
    )
