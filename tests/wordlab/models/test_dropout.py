import pytest
import torch
from scipy import stats

from wordlab.models.backbone import Backbone
from wordlab.models.dropout import dropout
from wordlab.models.encoder import Encoder
from wordlab.models.packing import pack


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_each_element_is_dropped_at_the_rate_and_on_its_own(rate):
    torch.manual_seed(0)
    ones = torch.ones(50_001, 3, requires_grad=True)
    result = dropout(ones, rate)
    result.sum().backward()
    assert result.unique().tolist() == pytest.approx([0, 1 / (1 - rate)], rel=1e-3)
    assert torch.equal(ones.grad, result)
    # The four elements that share a draw.
    dropped = (result == 0).flatten()[:150_000].view(-1, 4).sum(1)
    expected = stats.binom.pmf(range(5), 4, rate) * len(dropped)
    assert stats.chisquare(dropped.bincount(minlength=5), expected).pvalue > 0.001


@pytest.mark.parametrize("kind", ["bert", "modernbert"])
@pytest.mark.parametrize("longest", [30, 90])
def test_attention_with_dropout_is_otherwise_the_fused_kernels(tiny_backbone, kind, longest):
    encoder = Encoder(Backbone(str(tiny_backbone(kind))).load_model())
    batch = pack([torch.arange(5, 5 + length).int().numpy() for length in (4, longest)])
    expected = encoder(batch)
    for part in encoder.train().modules():
        for setting in ("p", "attention_dropout"):
            if hasattr(part, setting):
                setattr(part, setting, 1e-9)
    torch.testing.assert_close(encoder(batch), expected, atol=1e-5, rtol=1e-4)
