"""Edits to one instance, to all instances, and to containers; live and as source."""

import irtool
import mindspore as ms
import numpy as np
import pytest
from irtool import Node, ScopedValue, SymbolTree
from support.frameworks import changed_lines

BLOCKS = """
class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 4)
        self.act = nn.ReLU()

    def construct(self, x):
        x = self.fc(x)
        x = self.act(x)  # keeps it positive
        return x


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = Block()
        self.layers = nn.SequentialCell(*[Block() for _ in range(2)])

    def construct(self, x):
        return self.layers(self.stem(x))
"""
STACK = "self.body = nn.SequentialCell(nn.Dense(4, 4), nn.ReLU(), nn.Dense(4, 4))"


def saved(fw, tree):
    assert tree.diff()
    return fw.from_text(tree.get_code())


def assert_saved_alike(fw, tree):
    edited, rebuilt = tree.get_network(), saved(fw, tree)
    assert fw.run(rebuilt) == fw.run(edited) != fw.run(tree.get_origin_network())
    assert list(fw.parameters(rebuilt)) == list(fw.parameters(edited))


def call(layer):
    return Node.create_call_cell(layer, ["x"], [ScopedValue.create_naming_value("x")])


def test_all_instances_is_an_edit_in_place(fw):
    network = fw.build(BLOCKS)
    tree = SymbolTree.create(network)
    tree.definition(type(network.stem)).bypass("act")
    assert changed_lines(tree.diff()) == ["-x = self.act(x)  # keeps it positive"]
    assert_saved_alike(fw, tree)


def test_a_definition_takes_every_kind_of_edit(fw):
    tree = SymbolTree.create(fw.build(BLOCKS))
    blocks = tree.definition("Block")
    node = blocks.insert(blocks.after("fc"), call(fw.nn.Tanh()))
    blocks.wrap(node, "$X * 3")
    assert len(blocks.find(fw.nn.ReLU)) == 1
    assert len(tree.find(fw.nn.Tanh)) == 3
    assert changed_lines(tree.diff()) == ["+self.Tanh = nn.Tanh()", "+x = self.Tanh(x) * 3"]
    assert_saved_alike(fw, tree)


def test_one_instance_is_a_subclass(fw):
    tree = SymbolTree.create(fw.build(BLOCKS))
    tree.at("stem").wrap("act", "nn.Tanh()")
    lines = changed_lines(tree.diff())
    assert "+class BlockOpt(Block):" in lines
    assert [line for line in lines if line[0] == "-"] == ["-self.stem = Block()"]
    assert_saved_alike(fw, tree)


def test_one_instance_of_a_loop(fw):
    network = fw.build(BLOCKS)
    tree = SymbolTree.create(network)
    tree.at("layers.1").bypass("act")
    expected = lambda x: network.layers[1].fc(network.layers[0](network.stem(x)))  # noqa: E731
    assert fw.run(tree.get_network()) == fw.run(expected)
    assert changed_lines(tree.diff())[-1] == "+self.layers[1].__class__ = BlockOpt"
    assert_saved_alike(fw, tree)
    tree.at("layers.0").bypass("act")
    assert_saved_alike(fw, tree)


def test_a_wrong_path_lists_the_keys(pt):
    with pytest.raises(ValueError, match=r"no layer `7` in `layers\.7`; that level has 0, 1"):
        SymbolTree.create(pt.build(BLOCKS)).at("layers.7")


@pytest.mark.parametrize(
    ("edit", "length"),
    [
        (lambda tree, nn: tree.bypass("ReLU"), 3),
        (lambda tree, nn: tree.wrap("ReLU", nn.Tanh()), 3),
        (lambda tree, nn: tree.wrap("ReLU", "$X - 1"), 3),
        (lambda tree, nn: tree.erase("ReLU"), 2),
        (lambda tree, nn: tree.replace(tree.get_node("ReLU"), [call(nn.Tanh())]), 3),
        (lambda tree, nn: tree.insert(tree.after("ReLU"), call(nn.Tanh())), 4),
    ],
    ids=["bypass", "wrap", "wrap text", "erase", "replace", "insert"],
)
def test_container_edits_keep_the_keys(fw, edit, length):
    network = fw.with_body("return self.body(x)", STACK)
    tree = SymbolTree.create(network)
    edit(tree, fw.nn)
    assert (len(tree.get_network().body), len(network.body)) == (length, 3)
    assert list(fw.parameters(tree.get_network())) == list(fw.parameters(network))
    assert_saved_alike(fw, tree)


def test_positions_that_the_code_uses_stay(fw):
    tree = SymbolTree.create(fw.with_body("return self.body(x) + self.body[2](x)", STACK))
    with pytest.raises(irtool.Error, match="by position"):
        tree.erase("ReLU")
    with pytest.raises(irtool.Error, match="by position"):
        tree.insert(tree.after("ReLU"), call(fw.nn.Tanh()))
    tree.bypass("ReLU")
    assert_saved_alike(fw, tree)


def test_a_container_is_a_network_too(fw):
    network = fw.with_body("return x", STACK).body
    tree = SymbolTree.create(network)
    tree.wrap(tree.find(fw.nn.ReLU)[0], "nn.Tanh()")
    assert fw.run(tree.get_network()) == fw.run(
        lambda x: network[2](fw.nn.Tanh()(network[1](network[0](x))))
    )


def test_a_class_that_is_passed_in_is_wrapped_by_a_function(fw):
    classes = """
    def stack(act):
        return nn.SequentialCell(nn.Dense(4, 4), act())


    class Net(nn.Cell):
        def __init__(self, act=nn.ReLU):
            super().__init__()
            self.body = stack(act)

        def construct(self, x):
            return self.body(x)
    """
    tree = SymbolTree.create(fw.build(classes))
    tree.wrap("ReLU", "nn.Tanh()")
    assert "wrap_layer(act())" in tree.diff()
    assert_saved_alike(fw, tree)


def test_an_edited_helper_function_reaches_only_its_own_instance(fw):
    classes = "def squash(v):\n    return ops.tanh(v)\n\n" + BLOCKS.replace(
        "self.act(x)", "squash(x)"
    )
    network = fw.build(classes)
    tree = SymbolTree.create(network)
    tree.bypass(tree.at("stem").find("ops.tanh" if not fw.is_torch else "torch.tanh")[0])
    assert fw.run(tree.get_network()) == fw.run(lambda x: network.layers(network.stem.fc(x)))
    for node in tree.find(fw.ops.tanh):
        tree.bypass(node)
    assert changed_lines(tree.diff())[1:] == ["+return v"]
    assert_saved_alike(fw, tree)


def test_a_layer_inside_the_frameworks_own_composite(pt):
    network = pt.with_body(
        "return self.block(x[None])",
        "self.block = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)",
    )
    tree = SymbolTree.create(network)
    for node in tree.find(pt.nn.LayerNorm):
        tree.wrap(node, "$X * 0")
    with pt.ops.no_grad():
        assert pt.run(tree.get_network()) == [[[[0] * 4] * 2]]
        assert pt.run(saved(pt, tree)) == [[[[0] * 4] * 2]]


def test_a_container_holds_no_layer_that_it_would_then_run(fw):
    classes = """
    class Net(nn.SequentialCell):
        def __init__(self):
            super().__init__(nn.SequentialCell(), nn.Dense(4, 4), nn.SequentialCell(nn.ReLU()))

        def construct(self, x):
            for layer in self:
                x = layer(x)
            return x
    """
    network = fw.build(classes)
    tree = SymbolTree.create(network)
    for node in tree.find(type(network[0])):
        tree.wrap(node, "nn.Tanh()")
    tree.wrap("return", "nn.Tanh()")
    tanh = fw.nn.Tanh()
    assert fw.run(tree.get_network()) == fw.run(lambda x: tanh(tanh(network(tanh(x)))))
    assert_saved_alike(fw, tree)


def test_a_bypassed_child_keeps_its_weights_and_takes_its_arguments(fw):
    classes = BLOCKS.replace(
        "construct(self, x):\n        x", "construct(self, x, k=1):\n        x"
    )
    classes = classes.replace(
        "return self.layers(self.stem(x))", "return sum(f(x, k=2) for f in self.layers)"
    )
    network = fw.build(classes.replace("*[Block() for _ in range(2)]", "Block(), Block()"))
    tree = SymbolTree.create(network)
    tree.bypass(tree.find("Block")[0])
    assert len(tree.find("Block")) == len(tree.find(fw.Dense)) == 1
    assert fw.run(tree.get_network()) == fw.run(lambda x: x + network.layers[1](x))
    assert list(fw.parameters(tree.get_network())) == list(fw.parameters(network))
    assert_saved_alike(fw, tree)


def test_a_new_layer_around_an_old_one_keeps_its_names_and_is_not_saved_untied(fw):
    network = fw.with_body("return self.b(self.a(x))")
    sequential = fw.nn.Sequential if fw.is_torch else fw.nn.SequentialCell
    names = [getattr(each, "name", None) for each in fw.parameters(network).values()]
    tree = SymbolTree.create(network)
    for old in tree.find(fw.Dense):
        layer = sequential(old.get_instance(), fw.nn.Tanh())
        tree.replace(old, [Node.create_call_cell(layer, old.get_targets(), old.get_args())])
    assert [
        getattr(each, "name", None) for each in fw.parameters(tree.get_network()).values()
    ] == names
    with pytest.raises(irtool.Error, match="weights are shared"):
        tree.diff()


def test_an_edited_cell_list_compiles(mind):
    init = "self.layers = nn.CellList([nn.ReLU(), nn.Dense(4, 4), nn.Tanh()])"
    tree = SymbolTree.create(mind.with_body("for f in self.layers:\n    x = f(x)\nreturn x", init))
    tree.erase("ReLU")
    tree.insert(tree.after("Dense"), call(mind.nn.Sigmoid()))
    expected = mind.run(tree.get_network())
    ms.set_context(mode=ms.GRAPH_MODE)
    np.testing.assert_allclose(mind.run(tree.get_network()), expected, atol=1e-6)


def test_instances_made_by_map_are_followed(pt):
    module = pt.module(BLOCKS.replace("[Block() for _ in range(2)]", "map(lambda c: c(), [Block])"))
    tree = SymbolTree.load(module.__file__, "Net")
    assert len(tree.find("nn.ReLU")) == 2


@pytest.mark.parametrize(
    "layers",
    ['__import__("random").choice([Block])()', 'eval(__import__("random").choice(["Block"]))()'],
)
def test_instances_that_source_hides_are_not_edited_with_a_known_one(pt, layers):
    module = pt.module(BLOCKS.replace("*[Block() for _ in range(2)]", layers))
    tree = SymbolTree.load(module.__file__, "Net")
    with pytest.warns(UserWarning, match="does not settle the layers of `layers`"):
        tree.find("nn.ReLU")
    tree.at("stem").bypass("act")
    assert "+self.stem = BlockOpt()" in changed_lines(tree.diff())
