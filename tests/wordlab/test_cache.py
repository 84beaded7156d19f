import numpy as np
import pytest

from tests.toeic_runs import sample_questions
from toeic.augment import Corpus, PosStrategy, generate
from toeic.heads import PairHead
from wordlab.core.cache import cache_folder
from wordlab.models.backbone import Backbone
from wordlab.models.examples import Examples

DAMAGE = {
    "cut short": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 16 * 8]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "gone": lambda file: file.unlink(),
}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDLAB_CACHE", str(tmp_path))


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_any_file_of_the_tagged_corpus_is_mended(damage, caplog):
    def questions():
        return list(generate(Corpus(["sample"]), PosStrategy(), 50, seed=0))

    right = questions()
    for file in list(cache_folder().glob("corpus/*/content/*")):
        DAMAGE[damage](file)
        assert questions() == right
    assert "damaged" in caplog.text


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_tokens_are_made_again(tiny_backbone, damage):
    head = PairHead(Backbone(str(tiny_backbone())))
    head.description = {"settings": {}}
    right = Examples.encode(head, sample_questions())
    Examples.cached(head, sample_questions(), key="sample")
    for file in list(cache_folder().glob("tokens/*/content/*")):
        DAMAGE[damage](file)
        again = Examples.cached(head, sample_questions(), key="sample")
        for name, array in vars(right).items():
            np.testing.assert_array_equal(getattr(again, name), array)
