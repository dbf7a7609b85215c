"""`checkpoint_activations`."""

import copy
import pickle

import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree, transforms
from support.frameworks import INPUT
from support.saving import array, reloaded, state_of
from transformers import LlamaConfig, LlamaForCausalLM

NET = """
import random

RUNS = []


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc, self.bn, self.drop = nn.Dense(4, 4), nn.BatchNorm1d(4), nn.Dropout(p=0.5)
        {init}

    def construct(self, x, earlier):
        {first}
        return ops.tanh(self.drop(self.bn(self.fc(x + sum(earlier))))) * x


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.blocks = nn.CellList([Block() for _ in range(3)])

    def construct(self, x):
        earlier = [x * 1]
        for block in self.blocks:
            earlier.append(block(x * 1, earlier))
        return earlier[-1]
"""
X = np.concatenate([INPUT, INPUT[:, ::-1] * 2])


def step(fw, network):
    """The gradients, and then all the tensors."""
    fw.train(network)
    if fw.is_torch:
        torch.manual_seed(0)
        found = torch.autograd.grad(network(fw.tensor(X)).sum(), list(network.parameters()))
    else:
        for block in network.blocks:
            block.drop.dropout = ms.ops.Dropout(0.5, 1, 1)
        found = ms.grad(network, None, network.trainable_params())(fw.tensor(X))
    return [*map(array, found), *state_of(fw, network).values()]


def compare(fw, init="", first="RUNS.append(1)"):
    module = fw.module(NET.format(init=init, first=first))
    expected = step(fw, fw.prepared(module.Net()))
    tree = SymbolTree.create(fw.prepared(module.Net()))
    assert transforms.checkpoint_activations(tree, module.Block).changed == [
        f"blocks.{index}" for index in range(3)
    ]
    module.RUNS.clear()
    for network in (reloaded(fw, tree), tree.get_network()):
        for one, other in zip(step(fw, network), expected):
            np.testing.assert_allclose(one, other, atol=1e-5)
    return tree, module


def test_gradients_masks_and_statistics_are_the_same(fw):
    assert len(compare(fw)[1].RUNS) == 6


@pytest.mark.parametrize(
    ("init", "first"),
    [
        ("", "x = x.relu_().add_(1) * 1"),
        ("self.fc = nn.utils.parametrizations.spectral_norm(self.fc.apply(nn.Module.eval))", ""),
        (
            "self.register_buffer('level', torch.ones(4))",
            "self.level = self.level * 2; x = x * self.level",
        ),
    ],
)
def test_the_second_run_starts_where_the_first_did(pt, init, first):
    compare(pt, f"torch.manual_seed(0); {init}" if init else "", first)


def test_copies_run_their_own_layers(pt):
    new = compare(pt)[0].get_network()
    for each in (copy.deepcopy(new), pickle.loads(pickle.dumps(new))):
        assert len(step(pt, each)) == len(step(pt, new))


def test_attributes_are_as_the_first_run_found_them(fw):
    first = "self.count += 1; self.seen.append(1); x = x * (self.count + len(self.seen))"
    compare(fw, "self.count, self.seen = 0, []", first)


def test_weights_that_were_given_for_one_call(pt):
    network = pt.train(pt.prepared(pt.build(NET.format(init="self.drop.p = 0.0", first=""))))
    tree = SymbolTree.create(network)
    transforms.checkpoint_activations(tree)
    given = {name: each * 2 for name, each in network.named_parameters()}
    results = [
        torch.func.functional_call(each, given, pt.tensor(X))
        for each in (network, tree.get_network())
    ]
    torch.testing.assert_close(
        *(torch.autograd.grad(each.sum(), list(given.values())) for each in results)
    )


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ("x = x * random.random()", "not repeat"),
        ("x = x * ops.rand(4, generator=None)", "not repeat"),
        ("self.fc.weight.data.mul_(0.5)", "state"),
        ("self.fc.bias[0] = 1", "state"),
    ],
)
def test_what_cannot_run_twice_is_left(fw, first, reason):
    tree = SymbolTree.create(fw.build(NET.format(init="", first=first)))
    with pytest.warns(UserWarning, match=reason):
        assert not transforms.checkpoint_activations(tree)


def test_graph_mode(mind):
    module = mind.module(NET.format(init="self.drop = nn.Dropout(p=0.0)", first=""))
    expected = step(mind, mind.prepared(module.Net()))
    ms.set_context(mode=ms.GRAPH_MODE)
    tree = SymbolTree.create(mind.prepared(module.Net()))
    transforms.checkpoint_activations(tree)
    for one, other in zip(step(mind, tree.get_network()), expected):
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_a_cache_is_filled_once():
    sizes = {"hidden_size": 16, "intermediate_size": 16, "vocab_size": 20, "num_hidden_layers": 2}
    network = LlamaForCausalLM(LlamaConfig(**sizes, num_attention_heads=2))
    tree, ids = SymbolTree.create(network), torch.arange(8)[None]
    transforms.checkpoint_activations(tree)
    results = [each(ids, labels=ids) for each in (network, tree.get_network())]
    gradients = [torch.autograd.grad(each.loss, list(network.parameters())) for each in results]
    torch.testing.assert_close(*gradients)
    caches = [next(v for v in each.values() if hasattr(v, "get_seq_length")) for each in results]
    assert [each.get_seq_length() for each in caches] == [8, 8]
