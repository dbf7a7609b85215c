"""Seeded edit sequences: the tree, its text and the rebuilt network must keep agreeing."""

import contextlib
import os
import random
from pathlib import Path

import irtool
import pytest
from irtool import Node, NodeType, SymbolTree

SEEDS = int(os.environ.get("IRTOOL_RANDOM_PROGRAMS", 60))
REGRESSIONS = (232, 351, 1081)
LAYERS = ["self.a", "self.b", "self.relu", "self.tanh", "self.body", "self.body[1]", "abs"]


def expression(rng, depth):
    if depth == 0:
        return rng.choice("xyz")
    forms = [
        "{f}({0})",
        "{f}({0})",
        "{f}(\n{0})",
        "({0} + {1})",
        "({0} if x.ndim else {1})",
        "{0}.abs()",
        "[{0}][0]",
        "sum(v for v in ({0}, {1}))",
        "abs({0} +\n{1})",
    ]
    return rng.choice(forms).format(
        *(expression(rng, rng.randrange(depth)) for _ in range(2)), f=rng.choice(LAYERS)
    )


def statements(rng, indent):
    lines = []
    for _ in range(rng.randint(1, 3)):
        if len(indent) < 8 and rng.random() < 0.3:
            header = rng.choice(["if x.ndim:", "for _ in range(2):", "if not x.ndim:"])
            lines += [indent + header, *statements(rng, indent + "    ")]
            if rng.random() < 0.4:
                lines += [indent + "else:", *statements(rng, indent + "    ")]
        else:
            ending = rng.choice(["", "  # note", "; y = y"])
            lines.append(f"{indent}{rng.choice('xyz')} = {expression(rng, 3)}{ending}")
    return lines


def edit(rng, tree, nn):
    node = rng.choice(tree.all_nodes())
    new = Node.create_call_cell(
        nn.Tanh(),
        node.get_targets()[:1] or ["x"],
        (rng.choice([node.get_targets(), node.get_args()]) or tree.get_inputs()[0].get_targets())[
            :1
        ],
    )
    actions = [
        lambda: tree.wrap(node, rng.choice(["nn.Sigmoid()", "torch.cos", "$X * 2"])),
        lambda: tree.bypass(node),
        lambda: tree.erase(node),
        lambda: tree.insert(rng.choice([tree.before, tree.after])(node), new),
        lambda: tree.replace(node, [new]),
        lambda: node.set_arg(0, "x"),
        lambda: tree.flatten_nodes(node),
        lambda: tree.substitute("self.a(self.b($X))", "self.tanh($X)"),
    ]
    rng.choice(actions)()


def outline(tree):
    """What the graph is, whatever its nodes are called. Containers are saved in another form."""
    nodes = [
        n
        for n in tree.all_nodes()
        if not tree._core.is_slot(n._id) and n.get_node_type() is not NodeType.Tree
    ]
    index = {node: i for i, node in enumerate(nodes)}
    return [
        (node.get_node_type(), [index.get(each) for each in node.get_inputs()]) for node in nodes
    ]


def outcome(pt, build):
    try:
        return str(pt.run(build()))
    except (TypeError, AttributeError, NameError, RuntimeError) as error:
        assert not isinstance(error, irtool.Error)
        # An edit may pass a list to a layer, or make a tensor a condition.
        return type(error).__name__


@pytest.mark.filterwarnings("ignore:the text lacks an edit")
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), *REGRESSIONS}))
def test_random_edits(pt, seed):
    rng = random.Random(seed)
    body = "\n".join(["y = z = x", *statements(rng, ""), f"return {expression(rng, 2)} + x"])
    network = pt.with_body(body, "self.body = nn.Sequential(nn.Linear(4, 4), nn.ReLU())")
    before = pt.run(network)
    tree = SymbolTree.create(network)
    for _ in range(12):
        code = None
        with contextlib.suppress(irtool.Error):
            code = tree.get_code()
        try:
            edit(rng, tree, pt.nn)
        except irtool.Error as error:
            assert "bug in irtool" not in str(error)
            assert code is None or tree.get_code() == code
        for node in tree.all_nodes():
            for each in () if tree._core.is_slot(node._id) else node.get_inputs():
                assert node in each.get_users(), code
    try:
        tree.diff()
    except irtool.Error as error:
        assert "undefined" in str(error) or "renumber" in str(error)
        return
    assert outcome(pt, tree.get_network) == outcome(pt, lambda: pt.from_text(tree.get_code()))
    assert pt.run(network) == before
    if "Wrapped" not in tree.get_code():
        Path("saved.py").write_text(tree.get_code())
        assert outline(SymbolTree.load("saved.py", "Net")) == outline(tree), tree.get_code()
