"""LibTorch networks give the graphs of their Python twins."""

import json
import warnings
from pathlib import Path

import irtool
import pytest
from irtool import NodeType, SymbolTree
from support import cpp
from support.graphs import Graph, graph_of
from support.program import PROJECT, run

SAMPLE = PROJECT / "samples/libtorch_net.cpp"
TWINS = Path(__file__).with_name("twins.cpp")


def essence(graph):
    """All but the names of variables, the places, and the text of tests."""
    nodes = [
        (node["kind"], node["attribute"], node["parent"], node["arm"], node["unresolved"])
        + ((node["op"], node["arguments"]) if node["kind"] not in ("branch", "loop") else ())
        for node in graph.nodes
    ]
    return graph.fields["root"], nodes, [(e["from"], e["to"]) for e in graph.fields["edges"]]


def test_the_sample_and_its_twin_are_one_graph():
    graph = graph_of(SAMPLE, timeout=600)
    assert essence(graph) == essence(graph_of(SAMPLE.with_suffix(".py")))
    live = graph_of(SAMPLE.with_suffix(".py"), "--input", "1x3x8x8")
    assert (graph.layers, graph.wiring) == (live.layers, live.wiring)
    lines = SAMPLE.read_text().splitlines()
    assert "return head_(x)" in lines[graph.named["head"]["line"] - 1]
    assert graph.named["head"]["path"].endswith("libtorch_net.cpp")


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("Loops", "Loops"),
        ("Branches", "Branches"),
        ("Branches(2, true)", "Branches(2, True)"),
        ("Values", "Values"),
        ("Crossed", "Crossed"),
        ("Writes", "Writes"),
        ("models::Stack<Gate>({2, 1})", "Stack_Gate([2, 1])"),
        ("classifier", "classifier"),
    ],
)
def test_each_way_of_writing_a_network(name, twin):
    graph = graph_of(f"{TWINS}:{name}", timeout=600)
    assert not any(node["unresolved"] for node in graph.nodes)
    assert essence(graph) == essence(graph_of(f"{TWINS.with_suffix('.py')}:{twin}"))


def test_a_tree_is_searched_and_drawn_but_not_edited():
    tree = SymbolTree.load(SAMPLE, "Net")
    assert tree.get_node("stem").get_node_type() is NodeType.CellContainer
    assert len(tree.find("nn.Conv2d")) == 6
    (add,) = tree.at("blocks.1").get_node("relu").get_inputs()
    assert add.get_name() == "binop_add"
    assert Graph(tree.to_json()).nodes == graph_of(SAMPLE).nodes
    node = tree.find("nn.Dropout")[0]
    for edit in (
        lambda: tree.wrap(node, "nn.ReLU()"),
        lambda: tree.bypass(node),
        lambda: tree.erase(node),
        lambda: tree.substitute("torch.relu($X)", "$X"),
        lambda: node.set_arg(0, "x"),
        tree.apply,
    ):
        with pytest.raises(irtool.Error, match=r"C\+\+ tree .* not edited"):
            edit()
    assert (tree.diff(), tree.get_code()) == ("", SAMPLE.read_text())


def test_bodies_are_found_beside_their_headers():
    def header(name, field):
        return (
            f"#pragma once\n#include <torch/torch.h>\nstruct {name}Impl : torch::nn::Module {{\n"
            f"  {name}Impl();\n  torch::Tensor forward(torch::Tensor x);\n"
            f"  {field} inner_{{nullptr}};\n}};\nTORCH_MODULE({name});\n"
        )

    def source(name, layer):
        return (
            f'#include "{name}.h"\nstatic auto make() {{ return {layer}; }}\n'
            f'{name}Impl::{name}Impl() : inner_(register_module("inner", make())) {{}}\n'
            f"torch::Tensor {name}Impl::forward(torch::Tensor x) {{ return inner_(x); }}\n"
        )

    cpp.write(
        {
            "include/Net.h": '#include "Block.h"\n' + header("Net", "Block"),
            "include/Block.h": header("Block", "torch::nn::Linear"),
            "src/Net.cpp": source("Net", "Block()"),
            "src/Block.cpp": source("Block", "torch::nn::Linear(2, 3)"),
        }
    )
    graph = graph_of("src/Net.cpp:Net")
    assert graph.wiring == {"x>inner.inner", "inner.inner>return"}
    assert graph.named["inner.inner"]["path"].endswith("src/Block.cpp")
    Path("src/Block.cpp").unlink()
    assert "`BlockImpl::forward`, whose body was not found" in run("show", "include/Net.h:Net").err


def test_what_does_not_compile_is_unresolved_and_said():
    text = """\
        #include <torch/torch.h>
        #include <absent.h>
        // 网络
        struct Net : torch::nn::Module {
          torch::nn::Linear 层{2, 2};
          torch::Tensor forward(torch::Tensor x) { x = absent_op(x, "</script>"); return 层(x); }
        };
        template <typename T> struct Generic : torch::nn::Module {};
    """
    cpp.write({"a net.cc": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()})
    result = run("graph", "a net.cc", "--format", "json")
    assert "went on without `absent.h`" in result.err
    assert "line 6, does not compile" in result.err
    graph = Graph(result.raw)
    assert graph.wiring == {"x>absent_op", "absent_op>层", "层>return"}
    assert graph.named["absent_op"]["lost_at"] == "a net.cc, line 6"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert json.loads(SymbolTree.load("a net.cc").to_json())["root"] == "Net"
    assert "does not compile" in str(caught[0].message)
    page = run("graph", "a net.cc", "--format", "html").out
    assert "return 层(x);" in page and "// 网络" not in page
    assert "its networks are Net" in run("show", "a net.cc:Absent").err
    assert "is a template" in run("show", "a net.cc:Generic").err
    assert "only Python" in run("show", "a net.cc", "--live").err
