import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcp.datamodule import ComplexityDataModule
from lcp.item import Item
from lcp.splitting import split_by_target
from tests.identities import digest
from wordlab.errors import WordLabError


def write(path, numbers, header="token,sentence,complexity", label=0.5):
    rows = [f"word{number % 20},See word{number % 20} in line {number}.,{label}" for number in numbers]
    path.write_text("\n".join([header, *rows]))
    return str(path)


def sizes(data):
    return {"train": len(data.splits.train)} | {
        name: len(rows) for name, rows in data.splits.evaluated.items()
    }


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("subtask", "expected"),
    [
        ("single", {"train": 7662, "validation": 421, "test": 917}),
        ("multi", {"train": 1517, "validation": 99, "test": 184}),
        ("both", {"train": 9179, "validation": 520, "test_single": 917, "test_multi": 184}),
    ],
)
def test_complex_keeps_every_row(subtask, expected):
    assert sizes(ComplexityDataModule(subtask=subtask)) == expected


@given(st.lists(st.text("abAB", min_size=1, max_size=4)), st.integers(0, 9), st.floats(0.01, 0.49))
def test_a_split_keeps_every_row_and_separates_targets(tokens, seed, share):
    items = [Item(str(id), token, token, 0) for id, token in enumerate([*tokens, "x", "y", "z"])]
    parts = split_by_target(items, 2, share, seed)
    assert all(parts)
    assert sorted((item for part in parts for item in part), key=items.index) == items
    targets = [{item.token.lower() for item in part} for part in parts]
    assert sum(map(len, targets)) == len(set.union(*targets))


def test_one_file_is_split_by_its_seed(tmp_path):
    path = write(tmp_path / "all.csv", range(100))
    first, again, other = (ComplexityDataModule(path=path, split_seed=seed) for seed in (0, 0, 1))
    assert sizes(first) == {"train": 80, "validation": 10, "test": 10}
    assert first.splits == again.splits != other.splits
    assert digest(first) == digest(again) != digest(other)


def test_own_files_with_their_own_columns_and_scale(tmp_path):
    def file(name, numbers):
        return write(tmp_path / name, numbers, "Lexeme,sentence,Hardness", label=4)

    data = ComplexityDataModule(
        train=file("train.csv", range(30)),
        validation=file("dev.csv", range(28, 33)),
        test=[file("news.csv", range(40, 43)), file("law.csv", range(50, 54))],
        columns={"token": "Lexeme", "complexity": "Hardness"},
        label_range=[1, 5],
    )
    assert sizes(data) == {"train": 28, "validation": 5, "test_news": 3, "test_law": 4}
    assert data.splits.details["repeats_dropped"] == 2
    assert {item.complexity for item in data.splits.train} == {0.75}


def test_bad_rows_are_refused_or_counted(tmp_path):
    path = tmp_path / "train.csv"
    write(path, range(40))
    path.write_text(path.read_text() + "\nword1,See word1.,7")
    with pytest.raises(WordLabError, match="skip_bad_rows"):
        ComplexityDataModule(train=str(path)).read()
    data = ComplexityDataModule(train=str(path), skip_bad_rows=True)
    assert sizes(data) == {"train": 36, "validation": 4}
    assert data.splits.details["skipped_rows"] == 1


def test_identity_follows_content_and_not_place(tmp_path):
    here, there, edited = (
        ComplexityDataModule(path=write(tmp_path / name, range(count)))
        for name, count in [("a.csv", 40), ("b.csv", 40), ("c.csv", 41)]
    )
    assert digest(here) == digest(there) != digest(edited)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": "files"}, "data.train"),
        ({"validation": "dev.csv"}, "data.train"),
        ({"label_range": [1, 5]}, "data.train"),
        ({"path": "a.csv", "train": "b.csv"}, "not both"),
        ({"subtask": "double"}, "single, multi or both"),
        ({"path": "a.csv", "label_range": 5}, "two numbers"),
    ],
)
def test_settings_that_cannot_work(settings, message):
    with pytest.raises(WordLabError, match=message):
        ComplexityDataModule(**settings)
