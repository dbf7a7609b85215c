"""`fold_batch_norm`."""

import irtool
import mindspore as ms
import numpy as np
import pytest
import torch
from irtool import SymbolTree, transforms
from support.saving import array, assert_reloads, state_of

LAYERS = """
self.conv, self.other = nn.Conv2d(2, 2, 1), nn.Conv2d(2, 2, 1)
self.bn = nn.BatchNorm2d(2)
self.pair = nn.SequentialCell(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2))
self.steps = nn.CellList([nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2), nn.ReLU()])
self.first = nn.SequentialCell(nn.ReLU(), nn.Conv2d(2, 2, 1))
self.kept = []
self.Layout = __import__("enum").Enum("Layout", "PLAIN TURNED")
self.layout = self.Layout.PLAIN
"""
TURNS = "y = self.conv(x)\nif self.layout {}:\n    y = y.swapaxes(1, 2)\nreturn self.bn(y)"
# Each body, with the BatchNorms that are folded.
BODIES = {
    "return self.bn(self.conv(x))": ["bn"],
    "if x.sum() > 0:\n    y = self.conv(x)\n    x = self.bn(y) + y.shape[0]\nreturn x": ["bn"],
    "return self.bn(self.conv(self.bn(self.conv(x))))": ["bn"],
    "return self.pair(x)": ["pair.1"],
    "for step in self.steps:\n    x = step(x)\nreturn x": ["steps.1"],
    "return self.bn(self.first(x))": ["bn"],
    TURNS.format("!= self.Layout.PLAIN"): ["bn"],
    TURNS.format("is self.Layout.TURNED"): ["bn"],
    TURNS.format("!= self.Layout.TURNED"): [],
    TURNS.format("!= 1"): [],
    "y = self.conv(x)\nreturn self.bn(y) + y": [],
    "y = self.conv(x)\nreturn self.bn(y) if x.sum() > 0 else y": [],
    "return self.bn(self.conv(x)) + self.conv(x)": [],
    "return self.bn(self.conv(x)) + self.bn(x)": [],
    "return self.bn(self.conv(x) if x.sum() > 0 else self.other(x))": [],
    "y = self.last = self.conv(x)\nreturn self.bn(y)": [],
    "y = self.conv(x)\nself.kept.append(y)\nreturn self.bn(y)": [],
    "y = self.conv(x)\nprint(y)\nreturn self.bn(y)": [],
    "y = self.conv(x)\ny += 1\nreturn self.bn(y)": [],
    "return self.bn(self.conv(x)[:, :, :1])": [],
    "return self.bn(self.conv(x)) + self.conv.weight.sum()": [],
    "return self.pair(x) + self.pair[0](x)": [],
    "y = 0\nfor step in self.steps:\n    x = step(x)\n    y = y + x\nreturn y": [],
    "return self.pair(x) + (lambda layers: layers[0](x))(self.pair)": [],
}


def with_statistics(fw, network):
    random = np.random.default_rng(0)
    tensors = network.state_dict() if fw.is_torch else fw.parameters(network)
    for name, tensor in tensors.items():
        if "running" in name or "moving" in name:
            values = fw.tensor(random.uniform(0.5, 2, tuple(tensor.shape)).astype(np.float32))
            (tensor.copy_ if fw.is_torch else tensor.set_data)(values)
    return network


def folded(fw, network):
    before, expected = state_of(fw, network), fw.run(network)
    tree = SymbolTree.create(network)
    result = transforms.fold_batch_norm(tree)
    np.testing.assert_allclose(fw.run(tree.get_network()), expected, atol=1e-5)
    assert state_of(fw, network) == before
    return tree, result


def build(fw, body, init=LAYERS):
    return with_statistics(fw, fw.with_body("x = x.reshape(1, 2, 2, 2)\n" + body, init))


@pytest.mark.filterwarnings("ignore:fold_batch_norm changed nothing")
@pytest.mark.parametrize("body", BODIES)
def test_only_a_result_that_nothing_else_sees_is_folded(fw, body):
    tree, result = folded(fw, build(fw, body))
    assert result.changed == BODIES[body]
    assert {*result.changed, *result.left} == {"bn", "pair.1", "steps.1"}
    if result:
        assert_reloads(fw, tree)


def test_another_method_counts_as_a_user(pt):
    network = build(pt, "return self.pair(x)")
    module = pt.module(
        "class Net(nn.Cell):\n    def __init__(self, pair):\n        super().__init__()\n"
        "        self.pair = pair\n    def construct(self, x):\n        return self.pair(x)\n"
        "    def features(self, x):\n        return [x := each(x) for each in self.pair]\n"
    )
    with pytest.warns(UserWarning, match="changed nothing"):
        assert not transforms.fold_batch_norm(SymbolTree.create(module.Net(network.pair)))


def test_the_result_refuses_to_train(fw):
    tree, _ = folded(fw, build(fw, "return self.pair(x)"))
    assert not tree.find(fw.nn.BatchNorm2d)
    with pytest.raises(RuntimeError, match="cannot train"):
        fw.run(fw.train(tree.get_network()))


def test_it_compiles_in_graph_mode(mind):
    network = build(mind, "return self.pair(x)")
    tree, _ = folded(mind, network)
    ms.set_context(mode=ms.GRAPH_MODE)
    np.testing.assert_allclose(mind.run(tree.get_network()), mind.run(network), atol=1e-5)


def test_transposed_convolutions(fw):
    conv = "nn.ConvTranspose2d(2, 6, 2, groups=2)" if fw.is_torch else "nn.Conv2dTranspose(2, 6, 2)"
    init = f"self.pair = nn.SequentialCell({conv}, nn.BatchNorm2d(6))"
    assert folded(fw, build(fw, "return self.pair(x)", init))[1]


class Padding(torch.nn.Conv2d):
    def forward(self, x):
        return super().forward(torch.nn.functional.pad(x, (0, 1, 0, 1)))


class Standardised(torch.nn.Conv2d):
    def forward(self, x):
        return self._conv_forward(x, self.weight / self.weight.std(), self.bias)


class WithActivation(torch.nn.BatchNorm2d):
    def __init__(self, size):
        super().__init__(size, affine=False)
        self.act = torch.nn.PReLU()

    def forward(self, x):
        return self.act(super().forward(x))


class Clamping(torch.nn.BatchNorm2d):
    def forward(self, x):
        return super().forward(x).clamp(max=500)


def hooked(layer):
    layer.register_forward_hook(lambda *_: None)
    return layer


@pytest.mark.filterwarnings("ignore:fold_batch_norm changed nothing")
@pytest.mark.parametrize(
    ("conv", "norm", "reason"),
    [
        (Padding(2, 2, 2), WithActivation(2), None),
        (Standardised(2, 2, 1), torch.nn.BatchNorm2d(2), "computes more"),
        (torch.nn.Conv2d(2, 2, 1), Clamping(2), "computes more"),
        (hooked(torch.nn.Conv2d(2, 2, 1)), torch.nn.BatchNorm2d(2), "hooks"),
        (torch.nn.Conv2d(2, 2, 1), torch.nn.BatchNorm2d(2, track_running_stats=False), "the batch"),
        (torch.nn.Linear(2, 2), torch.nn.BatchNorm2d(2), "does not normalise"),
    ],
)
def test_other_kinds_of_layer(pt, conv, norm, reason):
    network = torch.nn.Sequential(
        torch.nn.Flatten(0), torch.nn.Unflatten(0, (1, 2, 2, 2)), conv, norm
    )
    _, result = folded(pt, with_statistics(pt, network.eval()))
    assert reason in result.left["3"] if reason else result.changed == ["3"]


def test_a_linear_is_folded_for_rows_alone(pt):
    network = with_statistics(
        pt, torch.nn.Sequential(pt.Dense(4, 4), torch.nn.BatchNorm1d(4)).eval()
    )
    new = folded(pt, network)[0].get_network()
    assert irtool.verify(network, new, torch.randn(3, 4), inference=True)
    assert not irtool.verify(
        network, torch.nn.Sequential(network[0]), torch.randn(3, 4), inference=True
    )
    with pytest.raises(RuntimeError, match="2-D"):
        array(new(torch.randn(3, 4, 4)))
