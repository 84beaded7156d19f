import gzip
import json
import textwrap

import huggingface_hub
import numpy as np
import openpyxl
import pyarrow
import pytest
from hydra.utils import instantiate
from omegaconf import OmegaConf
from pyarrow import parquet

from tests.identities import describe, digest
from tests.toeic.augment.corpora import NOUNS, NUMBERS, VERBS, corpus_of, random_sentences, text_of, uses
from toeic.augment import STRATEGIES, Corpus, RandomStrategy, generate, indexing
from toeic.augment.sentences import lines_of, read_conllu
from toeic.augment.sources import natural_text, open_source
from wordlab.errors import WordLabError

LINES = ["The café opens at nine.", "She said, “Please wait here.”", "Nobody has signed the lease."]


def read(source, column=None):
    return [line for opened in open_source(str(source), column) for line in opened.read()]


def test_text_and_tables_give_the_same_lines(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(LINES), encoding="utf-8")
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("\r\n\r\n".join(LINES).encode()))
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"번역문": line}) for line in LINES))
    workbook = openpyxl.Workbook()
    for row in [("SID", "원문", "번역문"), *[(1, "안녕하세요.", line) for line in LINES]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert [read(path, "번역문") for path in tmp_path.iterdir()] == [LINES] * 4


def test_a_hub_data_set_is_its_parquet_files(tmp_path, monkeypatch):
    def download(repository, repo_type, allow_patterns):
        if (repository, repo_type) != ("owner/sentences", "dataset"):
            raise FileNotFoundError("no such repository")
        return str(tmp_path)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    (tmp_path / "data").mkdir()
    for number, lines in enumerate([LINES[:2], LINES[2:]]):
        parquet.write_table(pyarrow.table({"sentence": lines}), tmp_path / f"data/train-{number}.parquet")
    assert read("hf:owner/sentences", "sentence") == LINES
    with pytest.raises(WordLabError, match="Cannot download the data set owner/other"):
        read("hf:owner/other")


def test_wrapped_paragraphs_are_joined_and_lists_of_sentences_are_not():
    paragraph = " ".join(LINES * 3)
    assert list(lines_of(f"A title\n\n{textwrap.fill(paragraph, 60)}\n\n{paragraph}")) == [
        "A title",
        paragraph,
        paragraph,
    ]
    unpunctuated = [line.lower().rstrip(".”") for line in LINES * 5]
    for lines in (LINES, unpunctuated, [*unpunctuated, LINES[0]]):
        assert list(lines_of("\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("`` Who pays ? ? '' he asked ; ; nobody knew .", '"Who pays?" he asked; nobody knew.'),
        ("It rose ( by .5 % ) -- a lot .", "It rose (by .5%)—a lot."),
        ("They do n't trade with Acme Inc. .", "They don't trade with Acme Inc."),
    ],
)
def test_tokens_become_natural_text(tokens, text):
    assert natural_text(tokens.split()) == text


def test_conllu_with_contractions_empty_nodes_and_no_text_line(tmp_path):
    rows = [
        "1 We we PRON PRP _ _ _ _ _",
        "2-3 don't _ _ _ _ _ _ _ _",
        "2 do do AUX VBP _ _ _ _ _",
        "3 n't not PART RB _ _ _ _ _",
        "3.1 really really ADV RB _ _ _ _ _",
        "4 mind mind VERB _ _ _ _ _ SpaceAfter=No",
        "5 . . PUNCT . _ _ _ _ _",
    ]
    (tmp_path / "a.conllu").write_text("\n".join(rows).replace(" ", "\t"))
    (sentence,) = read_conllu(tmp_path / "a.conllu")
    assert sentence.text == "We don't mind."
    assert sentence.tags == ["PRP", "VBP+RB", "VERB", "."]
    assert sentence.lemmas == ["we", "don't", "mind", "."]


@pytest.mark.parametrize("content", ["Just some text.", "1\tWe", "# text = You\n1\tWe\twe\tPRON\tPRP"])
def test_bad_conllu_is_named(tmp_path, content):
    (tmp_path / "a.conllu").write_text(content)
    with pytest.raises(WordLabError, match=r"a\.conllu, sentence 1, is not valid CoNLL-U"):
        Corpus([tmp_path / "a.conllu"]).tagged()


def test_what_is_left_out_is_counted(tmp_path):
    marks = ["___", "_", "---", "——", "....", "…", "[MASK]", "<mask>", "()", "[]", "\ufffc"]
    good = random_sentences(5, words=VERBS, length=63)
    holed = [[*NOUNS[:2], (mark, "SYM", mark), NOUNS[2]] for mark in marks]
    corpus = corpus_of(tmp_path, [*good, *holed, good[0], [*good[1], NOUNS[0]], [NOUNS[0], NUMBERS[0]]])
    questions = generate(corpus, RandomStrategy(), 5 * 63, 0)
    assert set(uses(questions)) == set(map(text_of, good))
    assert questions.statistics()["sentences_skipped"] == {
        "holds_a_blank": len(marks),
        "one_word": 1,
        "repeated": 1,
        "too_long": 1,
    }


def test_an_empty_corpus_gives_nothing(tmp_path):
    with pytest.raises(WordLabError, match="at most 0 random"):
        generate(corpus_of(tmp_path, []), RandomStrategy(), 1, 0)


def test_identity_follows_content_and_not_place(tmp_path):
    def corpus(name, seed, **settings):
        (tmp_path / name).mkdir()
        return corpus_of(tmp_path / name, random_sentences(5, seed), **settings)

    first = corpus("first", 0)
    assert str(tmp_path) not in json.dumps(describe(first))
    assert digest(first) == digest(corpus("moved", 0))
    assert len({digest(first), digest(corpus("edited", 1)), digest(corpus("cut", 0, max_tokens=9))}) == 3


def test_a_corpus_is_tagged_once(tmp_path, monkeypatch):
    corpus = corpus_of(tmp_path, random_sentences(30, seed=41))
    corpus.tagged()
    monkeypatch.delattr(indexing, "find_blanks")
    for seed, strategy in enumerate(STRATEGIES.values()):
        assert len(generate(corpus, strategy(), 10 + seed, seed)) == 10 + seed


def test_workers_and_batches_do_not_change_the_result(tmp_path, monkeypatch):
    corpus = corpus_of(tmp_path, random_sentences(300, length=2))
    whole = corpus.tagged()
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path / "other"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    monkeypatch.setattr(indexing, "_BATCH_SIZE", 7)
    monkeypatch.setattr(indexing, "_KEYS_SORTED_AT_ONCE", 100)
    pieced = corpus.tagged()
    assert pieced.folder != whole.folder
    assert np.count_nonzero(whole.entries < 0) > 100
    for file in whole.folder.iterdir():
        assert (pieced.folder / file.name).read_bytes() == file.read_bytes()


def test_a_missing_source_is_named():
    with pytest.raises(WordLabError, match=r"nowhere\.txt is not a file"):
        Corpus(["nowhere.txt"]).tagged()


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_strategys_config_runs_on_the_sample(name, pytestconfig):
    conf = pytestconfig.rootpath / "conf/toeic"
    corpus = instantiate(OmegaConf.load(conf / "corpus/sample.yaml"))
    strategy = instantiate(OmegaConf.load(conf / f"augment/{name}.yaml").strategy)
    assert strategy == STRATEGIES[name]()
    assert len({question.fingerprint for question in generate(corpus, strategy, 100, 0)}) == 100
