"""The graph view against what `mindspore.rewrite` lists for the same networks."""

import json
from pathlib import Path

import pytest
from irtool import SymbolTree, ValueType
from support.importing import load

NETWORKS = json.loads(Path(__file__).with_name("listings.json").read_text())["networks"]
# MindSpore's own functions are not expanded, so later returns have lower numbers.
LIBRARY_FUNCTIONS = ("tanh_opt", "relu_opt")
RENAMED = {("functions", "return_5"): "return_2"}
# These edges ignore the branches in between, each of which assigns `x` or returns.
FALSE_EDGES = {("control_flow", "fc", "return_1")}


def recorded_form(value):
    if value.type is ValueType.NamingValue:
        return str(value)
    return {"const" if value.type is ValueType.ConstantValue else value.type.name: value.value}


def names(nodes):
    return [node.get_name() for node in nodes]


def compare(network, nodes, recorded, live):
    renamed = lambda name: RENAMED.get((network, name), name)  # noqa: E731
    assert names(nodes) == [renamed(each["name"]) for each in recorded]
    for node, each in zip(nodes, recorded):
        name = each["name"]
        assert node.get_node_type().name == each["type"], name
        assert list(map(recorded_form, node.get_targets())) == each["targets"], name
        assert list(map(recorded_form, node.get_args())) == each["args"], name
        assert {k: recorded_form(v) for k, v in node.get_kwargs().items()} == each.get("kwargs", {})
        if live and name != "subscript_var_1":  # There, irtool knows the layer that is picked.
            assert node.get_instance_type().__name__ == each["instance_type"], name
        inputs = [renamed(n) for n in each["inputs"] if (network, n, name) not in FALSE_EDGES]
        users = {renamed(n) for n in each["users"] if (network, name, n) not in FALSE_EDGES}
        assert [each for each in names(node.get_inputs()) if each in inputs] == inputs, name
        assert users <= set(names(node.get_users())), name
        if "sub_tree" in each:
            compare(network, list(node.get_sub_tree().nodes()), each["sub_tree"], live)
        if name in LIBRARY_FUNCTIONS:
            assert node.nodes() == []
        elif "children" in each:
            compare(network, node.get_handler().nodes(), each["children"], live)


@pytest.mark.parametrize("live", [True, False], ids=["create", "load"])
@pytest.mark.parametrize("network", NETWORKS, ids=lambda network: network["id"])
def test_listing(network, live, tmp_path):
    module = load("\n".join(network["source"]) + "\n", tmp_path)
    tree = SymbolTree.create(module.Net()) if live else SymbolTree.load(module.__file__, "Net")
    compare(network["id"], list(tree.nodes()), network["nodes"], live)
    if network["id"] != "functions":
        assert names(tree.nodes(True)) == names(tree.all_nodes()) == network["order_all_nodes"]
        assert names(tree.all_nodes(False)) == network["order_without_sub_trees"]


def test_edges_that_mindspore_misses(tmp_path):
    sources = {network["id"]: "\n".join(network["source"]) for network in NETWORKS}

    def edges(network):
        tree = SymbolTree.load(load(sources[network], tmp_path).__file__)
        return {node.get_name(): names(node.get_inputs()) for node in tree.all_nodes(False)}

    values = edges("values")
    assert values["subscript_var"] == ["tuple"]
    assert values["reshape"] == ["tuple_1", "subscript_var"]
    assert values["AugAssign"] == ["sum", "attribute_assign"]
    assert sorted(values["tuple_2"]) == ["Assign", "reshape"]
    flow = edges("control_flow")
    assert flow["fc_1"] == ["relu", "tanh", "fc_1"]
    assert flow["return_1"] == ["relu", "tanh", "fc_1", "relu_1"]
    assert edges("sequential")["ReLU"] == ["Dense"]
