import json
from dataclasses import replace
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.toeic_runs import sample_questions
from toeic.cli import main
from toeic.datamodule import ToeicDataModule
from toeic.question import GAP, Question
from toeic.reading import read_questions
from toeic.reading.repeats import seeded_split, without_repeats_of
from wordlab.errors import WordLabError

OPTIONS = ("is", "are", "be", "am")


def bank(path, numbers):
    rows = [{"id": n, "question": f"Room {n} ___ open.", "options": OPTIONS, "answer": "is"} for n in numbers]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def ids(questions):
    return [int(question.id) for question in questions]


@pytest.mark.real_data
def test_the_papers_split_is_the_files_order_and_repeats_are_dropped_by_default():
    kept = ToeicDataModule(drop_repeats=False).splits
    assert ids([*kept.tests["test"], *kept.validation, *kept.train]) == list(range(1, 3626))
    assert (len(kept.tests["test"]), len(kept.validation), len(kept.train)) == (363, 363, 2899)
    dropped = ToeicDataModule().splits
    assert len(dropped.train) + dropped.details["repeats_dropped"] == 2899
    assert dropped.details["repeats_dropped"] >= 10
    held_out = {question.text for part in dropped.evaluated.values() for question in part}
    assert held_out.isdisjoint(question.text for question in dropped.train)


def test_own_files_with_several_tests_and_repeats_counted(tmp_path):
    splits = ToeicDataModule(
        train=bank(tmp_path / "train.jsonl", range(1, 11)),
        validation=bank(tmp_path / "dev.jsonl", [2, 20]),
        test=[bank(tmp_path / "may 1.jsonl", [3, 30]), bank(tmp_path / "june.jsonl", [4])],
    ).splits
    assert ids(splits.train) == [1, 5, 6, 7, 8, 9, 10]
    assert splits.details["repeats_dropped"] == 3
    assert {name: ids(part) for name, part in splits.tests.items()} == {
        "test_may_1": [3, 30],
        "test_june": [4],
    }


def test_one_file_is_split_by_seed(tmp_path):
    path = bank(tmp_path / "bank.jsonl", range(100))
    first, again, other = (ToeicDataModule(path=path, split_seed=seed).splits for seed in (0, 0, 1))
    assert [len(part) for part in (first.train, first.validation, first.tests["test"])] == [80, 10, 10]
    assert first == again != other


def test_training_files_alone_give_up_a_validation_part(tmp_path):
    splits = ToeicDataModule(train=bank(tmp_path / "train.jsonl", range(50))).splits
    assert (len(splits.train), len(splits.validation), splits.tests) == (45, 5, {})


def test_training_refuses_bad_rows_unless_told_to_skip_them(tmp_path):
    path = bank(tmp_path / "bank.jsonl", range(20))
    with (tmp_path / "bank.jsonl").open("a") as stream:
        stream.write(json.dumps({"question": "No key ___ here.", "options": OPTIONS}))
    with pytest.raises(WordLabError, match=r"bank\.jsonl, line 21(.|\n)*skip_bad_rows"):
        ToeicDataModule(path=path).read()
    assert len(ToeicDataModule(path=path, skip_bad_rows=True).splits.train) == 16


@pytest.mark.parametrize(
    "repeat",
    [
        Question("2", "THE ROOM ", " open", ("was", "were"), 1),
        Question("2", "The ", " is open.", ("room", "rooms"), 0),
    ],
)
def test_a_repeat_may_differ_in_case_options_or_the_place_of_its_blank(repeat):
    assert without_repeats_of([Question("1", "The room ", " open.", OPTIONS, 0)], [repeat]) == []


@given(st.lists(st.integers(0, 25), min_size=1, max_size=60), st.integers(0, 9))
def test_a_seeded_split_loses_nothing_and_keeps_passages_together(passages, seed):
    questions = [
        Question(
            str(n), *((f"Text {p} ", f" and {GAP}") if n % 2 else (f"Text {p} {GAP} and ", "")), OPTIONS, 0
        )
        for n, p in enumerate(passages)
    ]
    parts = seeded_split(questions, [0.2, 0.2], seed)
    assert sorted(ids(question for part in parts for question in part)) == list(range(len(passages)))
    assert sum(len({passages[n] for n in ids(part)}) for part in parts) == len(set(passages))


def sentence(text, id="1"):
    first, rest = text.split(" ", 1)
    return Question(id, "", f" {rest}", (first, "Other"), 0)


def test_a_reworded_question_is_a_repeat_and_a_shared_phrase_is_not():
    held_out = sentence("Visitors must sign the register at the front desk before they enter the plant.")
    reworded = sentence("Guests must sign the register at the front desk before they tour the factory.")
    unrelated = sentence("Parcels left at the front desk are returned to their senders after a week.")
    assert without_repeats_of([held_out], [reworded, unrelated]) == [unrelated]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=12), min_size=2, max_size=12))
def test_no_near_duplicates_lie_in_two_parts(texts):
    questions = [sentence(" ".join(words), str(n)) for n, words in enumerate(texts)]
    pairs = [set(pairwise(words)) for words in texts]
    first, rest = seeded_split(questions, [0.4], seed=0)
    for one, other in product(ids(first), ids(rest)):
        common = len(pairs[one] & pairs[other])
        assert common < 4 or 4 * common < len(pairs[one]) + len(pairs[other])


@pytest.mark.parametrize("seed", range(8))
def test_a_template_that_fills_much_of_a_bank_stays_in_training(seed):
    templated = [sentence(f"We will meet in the main hall on day {n}.", str(n)) for n in range(10)]
    others = [sentence(f"Room {n} opens.", str(n)) for n in range(10, 20)]
    test, validation, train = seeded_split(templated + others, [0.2, 0.2], seed)
    assert (len(test), len(validation), train[:10]) == (4, 4, templated)


def test_the_split_command_writes_the_parts_that_a_run_uses(tmp_path):
    path = bank(tmp_path / "bank.jsonl", range(40))
    assert main(["split", path, "--share", "0.25", "--seed", "3", "-o", str(tmp_path / "parts")]) == 0
    splits = ToeicDataModule(path=path, held_out_share=0.25, split_seed=3).splits
    for name, part in {"train": splits.train, **splits.evaluated}.items():
        assert read_questions(tmp_path / "parts" / f"{name}.jsonl").records == part


def test_the_split_command_keeps_keys_that_are_no_word_or_look_like_letters(tmp_path):
    options = ["B", "A", "", "an"]
    rows = [
        {"id": n, "question": f"Room {n} ___ open.", "options": options, "answer": "ABCD"[n % 4]}
        for n in range(40)
    ]
    (tmp_path / "bank.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert main(["split", str(tmp_path / "bank.jsonl"), "--share", "0.3", "-o", str(tmp_path / "parts")]) == 0
    written = [one for file in (tmp_path / "parts").iterdir() for one in read_questions(file).records]
    assert {int(one.id): one.answer for one in written} == {n: n % 4 for n in range(40)}


def test_an_instruction_on_every_question_does_not_make_them_repeats():
    instruction = "Choose the word or phrase that best completes the sentence below. "
    questions = [replace(one, before=instruction + one.before) for one in sample_questions()]
    assert [len(part) for part in seeded_split(questions, [0.1, 0.1], 0)] == pytest.approx(
        [36, 36, 288], abs=4
    )
    assert len(without_repeats_of(questions[:72], questions[72:])) >= 280


def test_the_split_command_never_replaces_its_input(tmp_path, capsys):
    path = bank(tmp_path / "train.jsonl", range(40))
    assert main(["split", path, "-o", str(tmp_path)]) == 2
    assert "also the input" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["train.jsonl"]


@pytest.mark.real_data
def test_the_second_banks_parts_are_the_ones_in_the_results():
    splits = ToeicDataModule(
        bank="second", split="seeded", held_out_share=0.25, with_paper=True, skip_bad_rows=True
    ).splits
    sizes = {name: len(part) for name, part in splits.evaluated.items()}
    assert sizes == {"validation": 1327, "test": 1327, "test_kaggle": 363}
    assert sum(ids(splits.tests["test"])) == 3542222
    assert len(splits.train) + splits.details["repeats_dropped"] == 2654 + 2899
    assert splits.details["repeats_dropped"] > 10
