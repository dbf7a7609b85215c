"""Edits by path, added outputs, and that each of them can be saved."""

import copy
import pickle

import irtool
import numpy as np
import pytest
from irtool import Node, SymbolTree
from support.frameworks import INPUT, changed_lines
from support.saving import array, assert_reloads, reloaded, state_of

NET = """
class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.act = nn.ReLU()

    def construct(self, x):
        return self.act(self.fc(x))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.blocks = nn.SequentialCell(*[Block() for _ in range(3)])
        self.tail = nn.CellList([nn.Dense(4, 4), nn.Tanh()])
        self.head = nn.Dense(4, 2)

    def construct(self, x):
        x = self.blocks(x)
        for layer in self.tail:
            x = layer(x)
        return self.head(x)
"""
MIX = """
class Mix(nn.Cell):
    def __init__(self, width, repeats=1, gain=1.0):
        super().__init__()
        self.gain = gain
        self.layers = nn.SequentialCell(*[nn.Dense(width, width) for _ in range(repeats)])

    def construct(self, x):
        return x + self.gain * self.layers(x)
"""


@pytest.fixture
def tree(fw):
    return SymbolTree.create(fw.build(NET))


def test_a_new_head_keeps_its_attribute_and_keys(fw, tree):
    keys = list(state_of(fw, tree.get_origin_network()))
    tree.set_layer("head", fw.Dense(4, 3))
    assert list(state_of(fw, tree.get_network())) == keys
    assert changed_lines(tree.diff()) == [
        fw.spell("-self.head = nn.Dense(4, 2)"),
        fw.spell("+self.head = nn.Dense(4, 3)"),
    ]
    assert_reloads(fw, tree)


@pytest.mark.parametrize("path", ["blocks.1.fc", "blocks.1", "blocks", "tail.0"])
def test_any_layer_can_be_set_and_then_edited(fw, tree, path):
    tree.at("blocks.1").wrap("act", "$X * 2")
    tree.set_layer(path, fw.spell("nn.SequentialCell(nn.Dense(4, 4), nn.Sigmoid())"))
    tree.set_layer(f"{path}.0", fw.spell("nn.Dense(4, 4)"))
    for node in tree.find(fw.nn.Sigmoid):
        tree.wrap(node, "$X + 1")
    assert [each.path for each in tree.layers(f"{path}.*")] == [f"{path}.0", f"{path}.1"]
    assert_reloads(fw, tree)


def test_a_tree_from_source_has_them_too(fw):
    tree = SymbolTree.load(fw.module(NET).__file__, "Net")
    tree.set_layer("blocks.2.act", "nn.Tanh()")
    tree.add_output(tree.find(path="blocks.0.fc")[0], "first")
    result, extras = fw.from_text(tree.get_code())(fw.tensor(INPUT))
    assert (result.shape, extras["first"].shape) == ((2, 2), (2, 4))
    assert "self.blocks[2].act = nn.Tanh()" in tree.diff()


@pytest.mark.parametrize(("name", "has_old"), [("head", False), ("", True)])
def test_replace_leaves_no_unused_weights(fw, tree, name, has_old):
    old = tree.get_node("head")
    new = Node.create_call_cell(fw.Dense(4, 3), old.get_targets(), old.get_args(), name=name)
    tree.replace(old, [new])
    network = tree.get_network()
    shapes = [tuple(each.shape) for each in fw.parameters(network).values()]
    assert (3, 4) in shapes and (2, 4) not in shapes
    assert isinstance(network.head, fw.nn.Identity) == has_old
    assert_reloads(fw, tree)


@pytest.mark.parametrize("path", ["blocks.0", "blocks.2", "tail.0"])
def test_a_layer_with_weights_goes_anywhere_in_a_container(fw, tree, path):
    (node,) = tree.find(path=path)
    keys = set(state_of(fw, tree.get_origin_network()))
    new = Node.create_call_cell(fw.Dense(4, 4), node.get_targets(), node.get_args(), name="extra")
    tree.insert(tree.before(node), new)
    assert len(state_of(fw, tree.get_network())) == len(keys) + 2
    assert keys < set(state_of(fw, tree.get_network()))
    assert_reloads(fw, tree)


def test_a_layer_of_ones_own_is_built_with_its_arguments(fw, tree):
    mine = fw.module(MIX)
    tree.wrap("blocks", mine.Mix(4, 2, gain=0.5))
    assert "+self.mix = Mix(4, repeats=2, gain=0.5)" in changed_lines(tree.diff())
    assert_reloads(fw, tree)
    other = SymbolTree.create(tree.get_origin_network())
    other.wrap("blocks", f"{mine.__name__}.Mix(4, repeats=2, gain=0.5)")
    assert other.diff() == tree.diff()


def test_one_new_layer_in_several_places_is_built_once(pt):
    tree, mix = SymbolTree.create(pt.build(NET)), pt.module(MIX).Mix(4)
    for node in tree.find(pt.nn.ReLU):
        tree.wrap(node, mix)
    blocks = reloaded(pt, tree).blocks
    assert blocks[0].mix is blocks[2].mix


def test_find_by_path(tree):
    paths = {id(each.instance): each.path for each in tree.layers()}
    found = lambda *what, path: [paths[id(n.get_instance())] for n in tree.find(*what, path=path)]  # noqa: E731
    assert found(path="blocks.*.fc") == ["blocks.0.fc", "blocks.1.fc", "blocks.2.fc"]
    assert found("nn.ReLU", path="blocks.1.*") == ["blocks.1.act"]
    assert found(path="*.head") == ["head"]
    assert found(path="nothing") == []


def test_added_outputs_come_from_any_depth(fw, tree):
    network, x = tree.get_origin_network(), fw.tensor(INPUT)
    tree.add_output(tree.find(path="blocks.1.fc")[0], name="features")
    tree.add_output(tree.find(path="tail.1")[0], name="last")
    for each in (tree.get_network(), reloaded(fw, tree), copy.deepcopy(tree.get_network())):
        result, extras = each(x)
        np.testing.assert_array_equal(array(result), array(network(x)))
        expected = network.blocks[1].fc(network.blocks[0](x))
        np.testing.assert_array_equal(array(extras["features"]), array(expected))
        np.testing.assert_array_equal(array(network.head(extras["last"])), array(result))
    with pytest.raises(irtool.Error, match="already"):
        tree.add_output("head", name="last")


def test_an_added_output_has_a_gradient_and_is_not_overwritten(pt):
    network = pt.with_body("return self.act(self.a(x))", "self.act = nn.ReLU(inplace=True)")
    tree = SymbolTree.create(network)
    tree.add_output("a")
    value = pickle.loads(pickle.dumps(tree.get_network()))(pt.tensor(INPUT))[1]["a"]
    assert value.requires_grad and value.equal(network.a(pt.tensor(INPUT)))


def doubled(layer, times):
    layer.weight = type(layer.weight)(layer.weight.detach() * times)
    return layer


def frozen(layer):
    layer.requires_grad_(False)


def test_conversions_and_setups_spare_the_original(pt):
    network = pt.build(NET)
    before, tree = state_of(pt, network), SymbolTree.create(network)
    for layer in tree.layers("blocks.*.fc"):
        tree.convert_layer(layer, doubled, times=2)
    tree.add_setup("tail", frozen)
    new = tree.get_network()
    assert new.blocks[2].fc.weight.equal(network.blocks[2].fc.weight * 2)
    assert not new.tail[0].weight.requires_grad and network.tail[0].weight.requires_grad
    assert state_of(pt, network) == before
    assert changed_lines(tree.diff())[-4:] == [
        "+for layer in list(self.modules()):",
        "+if type(layer) is Block:",
        "+layer.fc = doubled(layer.fc, times=2)",
        "+frozen(self.tail)",
    ]


def test_a_transaction_undoes_all_its_edits(fw, tree):
    with pytest.raises(irtool.Error, match="no layer `nope`"), tree.transaction():
        tree.set_layer("blocks.0", "nn.Tanh()")
        tree.add_output("head")
        tree.set_layer("nope", "nn.Tanh()")
    assert tree.diff() == ""
    assert fw.run(tree.get_network()) == fw.run(tree.get_origin_network())
    tree.add_output("head")


def test_a_layer_that_a_list_holds_too_is_not_saved_by_half(pt):
    init = "self.stack = nn.Sequential(*[nn.Linear(4, 4) for _ in range(2)])\n"
    network = pt.with_body("return self.order[0](x)", init + "self.order = [self.stack[1]]")
    tree = SymbolTree.create(network)
    tree.set_layer("stack.1", "nn.Tanh()")
    with pytest.raises(irtool.Error, match="would keep the old one"):
        tree.diff()


def test_a_network_from_get_network_is_not_saved_without_its_earlier_edits(fw, tree):
    tree.set_layer("head", "nn.Tanh()")
    second = SymbolTree.create(tree.get_network())
    second.set_layer("tail.1", "nn.ReLU()")
    with pytest.raises(irtool.Error, match="one tree"):
        second.diff()
