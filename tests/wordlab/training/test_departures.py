"""The details of JUST-BLUE's libraries that its recipe here leaves out by default."""

import torch

from lcp import ComplexityDataModule, ComplexityModule
from lcp.module import TwiceDroppedModule
from wordlab.training.bert_adam import BertAdam
from wordlab.training.sampler import Shard


def test_bert_adam_gives_the_plain_update_with_no_bias_correction():
    torch.manual_seed(0)
    weights = [torch.randn(size, requires_grad=True) for size in (3, 50)]
    plain = [[weight.detach().clone(), 0, 0] for weight in weights]
    optimizer = BertAdam(weights, lr=0.01, weight_decay=0.1)
    for _ in range(3):
        for weight, state in zip(weights, plain, strict=True):
            weight.grad = 0.3 * torch.randn_like(weight)
            clipped = weight.grad / weight.grad.norm().clamp(min=1)
            state[1:] = 0.9 * state[1] + 0.1 * clipped, 0.999 * state[2] + 0.001 * clipped**2
            state[0] -= 0.01 * (state[1] / (state[2].sqrt() + 1e-6) + 0.1 * state[0])
        optimizer.step()
    torch.testing.assert_close(weights, [state[0] for state in plain])


def test_the_second_dropout_zeroes_the_dense_layers_inputs_in_training_alone(without_dropout):
    def zeroed(kind, training):
        module, seen = kind(without_dropout, dropout=0.5).train(training), []
        module.model.dense.register_forward_hook(lambda _, inputs, output: seen.append(inputs[0]))
        items = ComplexityDataModule(source="sample").splits.train[:40]
        module(module.dataset(items)[Shard(torch.arange(40).numpy())].inputs)
        return round((seen[0] == 0).float().mean().item() * 2)

    assert zeroed(TwiceDroppedModule, True) == 1
    assert zeroed(TwiceDroppedModule, False) == zeroed(ComplexityModule, True) == 0
