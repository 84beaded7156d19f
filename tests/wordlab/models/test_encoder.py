"""The packed forward path against transformers' own, one sequence at a time."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoModelForMaskedLM

from wordlab.models import packing
from wordlab.models.backbone import Backbone
from wordlab.models.encoder import Encoder
from wordlab.models.packing import in_full_rows, pack

KINDS = ["bert", "roberta", "electra", "modernbert", "distilbert", "mpnet"]
LENGTHS = [7, 31, 3, 150, 18]
READ = [(0, 2), (1, 30), (3, 0), (3, 77), (4, 5)]


def sequences(lengths=LENGTHS):
    rng = np.random.default_rng(0)
    return [rng.integers(5, 900, length, dtype=np.int32) for length in lengths]


def plain_outputs(model):
    outputs = [model(torch.from_numpy(sequence).long()[None])[0][0] for sequence in sequences()]
    return torch.stack([outputs[sequence][position] for sequence, position in READ])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", ["one by one", "grid", "full rows", "recomputed"])
def test_states_and_gradients_are_those_of_the_plain_model(tiny_backbone, kind, layout, monkeypatch):
    plain = AutoModel.from_pretrained(tiny_backbone(kind), attn_implementation="eager")
    encoder = Encoder(Backbone(str(tiny_backbone(kind))).load_model())
    batch = pack(sequences(), READ)
    if layout == "grid":
        monkeypatch.setattr(packing, "_WIDEST_CPU_GRID", max(LENGTHS))
    if layout == "full rows" and encoder.packs:
        batch = in_full_rows(batch)
    if layout == "recomputed":
        encoder.recompute_activations()
        encoder.training = True  # its own flag alone, so that dropout stays off

    ours, theirs = encoder(batch), plain_outputs(plain)
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)

    direction = torch.randn(ours.shape, generator=torch.Generator().manual_seed(0))
    ours.backward(direction)
    theirs.backward(direction)
    expected = {name: weight.grad for name, weight in plain.named_parameters() if weight.grad is not None}
    actual = {name: encoder.transformer.get_parameter(name).grad for name in expected}
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "electra"])
def test_a_masked_lm_projects_only_the_read_positions(tiny_backbone, kind):
    plain = AutoModelForMaskedLM.from_pretrained(tiny_backbone(kind))
    encoder = Encoder(Backbone(str(tiny_backbone(kind))).load_model(masked_lm=True))
    torch.testing.assert_close(encoder(pack(sequences(), READ)), plain_outputs(plain), atol=1e-5, rtol=1e-4)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=40))
def test_full_rows_hold_every_sequence_whole_and_in_one_row(lengths):
    given_sequences = sequences(lengths)
    batch = in_full_rows(pack(given_sequences))
    for index, sequence in enumerate(given_sequences):
        cells = batch.owners == index
        assert cells.any(dim=1).sum() == 1
        assert batch.ids[cells.flatten()].tolist() == sequence.tolist()
        assert batch.positions[cells.flatten()].tolist() == list(range(len(sequence)))
        assert batch.read[index] == cells.flatten().nonzero()[0]
