"""Graphs of live networks: `--live`, `--input`, and a SymbolTree's own."""

from pathlib import Path

import irtool
import pytest
from irtool import SymbolTree
from support.graphs import Graph, graph_of, layers, network
from support.importing import load
from support.program import PROJECT, run

RESNET = PROJECT / "samples/resnet.py"


def test_shapes_and_parameters(write):
    init = layers("a", "tied") + "\nself.tied.weight = self.a.weight\nself.act = nn.Tanh()"
    forward = """
        y = self.tied(self.act(self.a(x)))
        y += 1
        p, q = y.split([1, 3], 1)
        if q.sum() > 1e9:
            q = F.relu(q)
        for _ in range(2):
            p = p.repeat(1, 2)
        return p, self.act(q).argmax(1)
    """
    graph = graph_of(write(network(init, forward)), "--input", "2x4")
    assert (graph.fields["parameters"], graph.named["tied"]["parameters"]) == (24, 20)
    shapes = {f"{a}>{b}": edge["shape"] for (a, b), edge in graph.edges.items()}
    assert shapes["x>a"] == shapes["act>tied"] == shapes["+>split"] == [2, 4]
    assert (shapes["split>repeat"], shapes["split>act"]) == ([2, 1], [2, 3])
    assert shapes["act>argmax"] == [2, 3]
    assert shapes["relu>act"] is shapes["repeat>return"] is None
    assert graph.edges["argmax", "return"]["dtype"] == "int64"
    assert [path.name for path in Path().iterdir()] == ["net.py"]


DRAWN_TWICE = """\
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 8), nn.Linear(8, 2))

    def forward(self, x, flip=False):
        if flip:
            return self.once(-x)
        if x.sum() > 1e9:
            y = self.once(x[:1])
        elif x.sum() < 1e9:
            y = self.once(x[:2]) if x.max() > 1e9 else self.once(x[:3])
        else:
            y = self.once(x[:4])
        return y, self.once(x)

    def once(self, x):
        for layer in self.layers:
            x = layer(x)
        return x
"""


@pytest.mark.parametrize(
    ("option", "rows"),
    [
        (("--input", "5x4"), [None, None, None, 3, None, 5]),
        (("--inputs", "(torch.ones(6, 4), True)"), [6, None, None, None, None, None]),
    ],
)
def test_a_layer_that_is_drawn_in_several_arms_has_shapes_where_it_ran(write, option, rows):
    fields = graph_of(write(DRAWN_TWICE), *option).fields
    shapes = {edge["from"]: edge["shape"] for edge in fields["edges"]}
    for attribute, width in (("layers.0", 8), ("layers.1", 2)):
        drawn = [shapes[node["id"]] for node in fields["nodes"] if node["attribute"] == attribute]
        assert drawn == [count and [count, width] for count in rows]
    assert [shapes[node["id"]] for node in fields["nodes"] if node["op"] == "flip"] == [None]


def test_mindspore_shapes_after_the_passes():
    graph = graph_of(PROJECT / "samples/model.py", "--input", "2x5x8", "--rewrite")
    assert graph.edges["permute", "@"]["shape"] == [2, 8, 5]
    assert graph.edges["head", "return"]["dtype"] == "float32"
    assert (graph.named["permute"]["change"], graph.fields["parameters"]) == ("changed", 99)


def test_live_settles_what_source_cannot(write):
    init = "self.a = eval('nn.Linear(2, 3)')"
    result = run("show", write(network(init, "return self.a(x)")), "--live")
    assert "Linear(2, 3)" in result.out
    assert result.out.endswith("Net: 1 layer, 0 operations, 9 parameters\n")


def test_a_wrong_input_points_at_the_line():
    result = run("show", RESNET, "--input", "1x5x8x8")
    assert (result.status, result.raw) == (2, b"")
    assert "resnet.py:32: RuntimeError" in result.err


@pytest.fixture(params=["create", "load"])
def tree(request, tmp_path):
    if request.param == "load":
        return SymbolTree.load(RESNET)
    return SymbolTree.create(load(RESNET.read_text(), tmp_path).ResNet())


def test_a_tree_has_the_graph_of_the_command(tree):
    graph = Graph(tree.to_json())
    assert graph.wiring == graph_of(RESNET).wiring
    top = {node["name"] for node in graph.nodes if node["parent"] is None}
    assert top == {node.get_name() for node in tree.nodes()} - {"tuple"}


def test_a_tree_is_drawn_as_edited(tree):
    tree.at("layers.1").wrap("conv2", "nn.Dropout(0.5)")
    tree.at("layers.1").bypass("bn2")
    diff = tree.diff()
    graph = Graph(tree.to_json())
    assert graph.fields["notes"] == []
    assert {"layers.1.conv2>layers.1.dropout", "layers.1.dropout>+"} <= graph.wiring
    assert "layers.1.bn2" not in graph.layers
    assert "Dropout" in tree.at("layers.1").to_dot()
    assert tree.diff() == diff


def test_render_and_notebooks(tree, tmp_path):
    tree.render(tmp_path / "net.svg")
    assert (tmp_path / "net.svg").read_text() == tree._repr_svg_()
    assert "conv1" not in tree.to_dot(depth=1)
    with pytest.raises(irtool.Error, match="must end in"):
        tree.render(tmp_path / "net.bmp")
    with pytest.raises(ValueError, match="depth"):
        tree.to_dot(depth="deep")
