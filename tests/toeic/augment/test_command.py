import argparse
import json

import pytest

from tests.toeic.augment.corpora import corpus_of, random_sentences, uses
from toeic.augment import MixedStrategy, generate
from toeic.cli import augment as command
from toeic.reading import read_questions
from wordlab.errors import WordLabError


@pytest.fixture
def corpus(tmp_path):
    return corpus_of(tmp_path, random_sentences(60))


def augment(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(list(map(str, arguments))))


@pytest.mark.parametrize("name", ["set.jsonl", "set.csv", "set.tsv"])
def test_the_written_set_reads_back_as_the_generated_one(corpus, tmp_path, capsys, name):
    assert augment(*corpus.sources, "--size", 90, "--seed", 4, "-o", tmp_path / name) == 0
    assert read_questions(tmp_path / name).records == list(generate(corpus, MixedStrategy(), 90, 4))
    assert "Used 60 of 60 sentences, each for 1.5 questions" in capsys.readouterr().err


def test_excluded_questions_keep_their_sentences_out(corpus, tmp_path, capsys):
    test, training = tmp_path / "test.jsonl", tmp_path / "training.jsonl"
    augment(*corpus.sources, "--size", 20, "--strategy", "pos", "-o", test)
    augment(*corpus.sources, "--size", 100, "--exclude", test, "-o", training)
    assert not uses(read_questions(test).records) & uses(read_questions(training).records)
    assert "Left out: 20 held out." in capsys.readouterr().err
    assert list(json.loads(test.read_text().splitlines()[0])) == [
        "id",
        "question",
        "options",
        "answer",
        "strategy",
    ]


def test_nothing_is_written_when_the_set_cannot_be_right(corpus, tmp_path):
    test, output = tmp_path / "test.jsonl", tmp_path / "set.jsonl"
    augment(*corpus.sources, "--size", 2, "-o", test)
    with test.open("a") as file:
        print(json.dumps({"question": "It has no options ___."}), file=file)
    for arguments, cause in [
        (["--size", 10**6, "-o", output], "at most"),
        (["--size", 5, "--exclude", test, "-o", output], "could leak"),
        (["--size", 5, "--exclude", test, "-o", test], "also the input"),
    ]:
        with pytest.raises(WordLabError, match=cause):
            augment(*corpus.sources, *arguments)
    assert not output.exists()
