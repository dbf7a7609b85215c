"""The edits of `mindspore.rewrite`: insert, erase, replace, arguments, branches."""

import irtool
import pytest
from irtool import Node, NodeType, ScopedValue, SymbolTree, TreeNodeHelper
from support.frameworks import changed_lines

name = ScopedValue.create_naming_value
constant = ScopedValue.create_variable_value


def call(layer, target="x", argument="x", **options):
    return Node.create_call_cell(layer, [target], [name(argument)], **options)


def assert_is(fw, tree, body, init=""):
    """The new network, and the saved source, both compute what `body` does."""
    expected = fw.run(fw.with_body(body, init))
    assert fw.run(tree.get_network()) == expected
    assert fw.run(fw.from_text(tree.get_code())) == expected


def test_an_inserted_node_takes_over_the_users(fw):
    tree = SymbolTree.create(fw.with_body("x = self.a(x)  # first\nreturn self.b(x)"))
    node = tree.insert(tree.after("a"), call(fw.nn.Tanh(), name="squash"))
    assert node.get_inputs() == [tree.get_node("a")]
    assert node.get_users() == [tree.get_node("b")]
    assert (node.get_name(), node.get_node_type()) == ("squash", NodeType.CallCell)
    assert changed_lines(tree.diff()) == ["+self.squash = nn.Tanh()", "+x = self.squash(x)"]
    assert_is(fw, tree, "return self.b(self.tanh(self.a(x)))")


def test_edges_name_the_target_and_the_argument(pt):
    tree = SymbolTree.create(pt.with_body("low, high = self.a(x)\nreturn self.b(high, low)"))
    first, second = tree.get_node("a"), tree.get_node("b")
    assert first.get_targets() == ScopedValue.create_name_values(["low", "high"])
    assert second.get_arg_providers() == {0: (first, 1), 1: (first, 0)}
    assert first.get_target_users() == {0: [(second, 1)], 1: [(second, 0)]}
    assert first.get_target_users(1) == [(second, 0)]


def test_the_network_is_saved_under_the_name_that_was_set(pt, tmp_path):
    tree = SymbolTree.create(pt.with_body("return self.a(x)"))
    tree.set_saved_file_name(str(tmp_path / "saved"))
    tree.save_network_to_file()
    assert tree.get_saved_file_name() == str(tmp_path / "saved.py")
    assert (tmp_path / "saved.py").read_text() == tree.get_code()


def test_inserting_inside_a_nested_call_keeps_the_order(fw):
    tree = SymbolTree.create(fw.with_body("# both\nreturn self.b(x) + self.relu(self.a(x))"))
    inner = tree.get_node("a")
    tree.insert(
        tree.after(inner),
        Node.create_call_cell(fw.nn.Tanh(), inner.get_targets(), inner.get_targets()),
    )
    assert changed_lines(tree.diff())[2:] == [
        "+b_var = self.b(x)",
        "+a_var = self.a(x)",
        "+a_var = self.Tanh(a_var)",
        "+return b_var + self.relu(a_var)",
    ]
    assert_is(fw, tree, "return self.b(x) + self.relu(self.tanh(self.a(x)))")


def test_hoisting_reads_an_attribute_before_a_call_that_changes_it(pt):
    network = pt.with_body(
        "self.n = 1\nreturn self.n + self.bump(x)",
        "self.bump = lambda v: setattr(self, 'n', 5) or v",
    )
    tree = SymbolTree.create(network)
    tree.insert(tree.after("bump"), call(pt.nn.Identity(), "y"))
    assert pt.run(tree.get_network()) == pt.run(network)


@pytest.mark.parametrize(
    "body",
    [
        "return x if x.ndim else self.a(x)",
        "return x.ndim or self.a(x)",
        "return [self.a(x) for _ in range(2)][0]",
        "while self.a(x).ndim > 5:\n    pass\nreturn x",
        "if x.ndim:\n    pass\nelif self.a(x).ndim:\n    pass\nreturn x",
    ],
)
def test_a_value_that_may_not_run_gets_no_statement(pt, body):
    tree = SymbolTree.create(pt.with_body(body))
    with pytest.raises(irtool.Error, match=r"`a` \(.*line \d+\) cannot get a statement"):
        tree.insert(tree.after("a"), call(pt.nn.Tanh()))
    assert tree.diff() == ""
    old = tree.get_node("a")
    tree.replace(old, [Node.create_call_cell(pt.nn.Tanh(), old.get_targets(), old.get_args())])
    assert "self.Tanh(x)" in tree.diff()


def test_replace_keeps_nesting_and_comments(fw):
    tree = SymbolTree.create(fw.with_body("y = self.relu(  # act\n    self.a(x))  # out\nreturn y"))
    old = tree.get_node("relu")
    new = tree.replace(
        old, [Node.create_call_cell(fw.nn.Tanh(), old.get_targets(), old.get_args())]
    )
    assert changed_lines(tree.diff())[-2:] == ["+# act", "+y = self.Tanh(self.a(x))  # out"]
    assert tree.get_node("relu") is None
    assert (old.get_targets(), old.get_users()) == (new.get_targets(), [])
    assert_is(fw, tree, "return self.tanh(self.a(x))")


def test_replace_with_several(fw):
    tree = SymbolTree.create(fw.with_body("return self.b(self.relu(self.a(x)))"))
    old = tree.get_node("relu")
    first = Node.create_call_cell(fw.nn.Tanh(), ["t"], old.get_args())
    second = Node.create_call_function(fw.ops.add, old.get_targets(), [name("t"), constant(-1.5)])
    assert tree.replace(old, [first, second]) is second
    assert second.get_args() == [name("t"), constant(-1.5)]
    assert_is(fw, tree, "return self.b(self.tanh(self.a(x)) - 1.5)")


def test_rewire_and_erase_a_nested_call(fw):
    tree = SymbolTree.create(fw.with_body("return self.b(self.relu(self.a(x)))"))
    tree.get_node("b").set_arg_by_node(0, tree.get_node("a"))
    assert tree.get_node("relu").get_users() == []
    tree.erase("relu")
    assert_is(fw, tree, "return self.b(self.a(x))")


def test_a_node_may_point_at_one_that_is_not_inserted_yet(fw):
    tree = SymbolTree.create(fw.with_body("x = self.a(x)\nreturn self.b(x)"))
    node = call(fw.nn.Tanh(), tree.unique_name("x"))
    tree.get_node("b").set_arg_by_node(0, node)
    with pytest.raises(irtool.Error, match=r"`x_1` is undefined at `b` \(.*line \d+\)"):
        tree.get_network()
    tree.insert(tree.before("b"), node)
    assert_is(fw, tree, "return self.b(self.tanh(self.a(x)))")


def test_tensor_arguments_inputs_and_outputs(fw):
    network = fw.with_body("y = self.a(x)\nreturn y")
    tree = SymbolTree.create(network)
    tree.insert(tree.after("input_x"), Node.create_input("gain", constant(2.0)))
    ones = fw.ops.ones((2, 4))
    added = tree.insert(
        tree.after("a"), Node.create_call_function(fw.ops.add, ["z"], [name("y"), constant(ones)])
    )
    tree.insert(
        tree.after(added), Node.create_call_function(fw.ops.mul, ["z"], [name("z"), name("gain")])
    )
    tree.set_output(0, "z")
    assert str(added.get_args()[1]) == "self.arg_Tensor"
    assert [node.get_name() for node in tree.get_inputs()] == ["input_x", "input_gain"]
    assert fw.run(tree.get_network()) == fw.run(fw.with_body("return (self.a(x) + 1) * 2"))
    assert fw.run(tree.get_network(), 3.0) == fw.run(fw.with_body("return (self.a(x) + 1) * 3"))
    assert not hasattr(network, "arg_Tensor")
    with pytest.raises(irtool.Error, match="new `Tensor`"):
        tree.diff()
    with pytest.warns(UserWarning, match="lacks an edit"):
        assert "Not in this text" in tree.get_code()


def test_set_attribute_reaches_the_new_layer_only(pt):
    network = pt.with_body("return self.leak(x)", "self.leak = nn.LeakyReLU(0.1)")
    tree = SymbolTree.create(network)
    node = tree.get_node("leak")
    node.set_attribute("negative_slope", 0.5)
    node.set_attribute("seen", True)
    assert (node.get_attribute("negative_slope"), node.get_attribute("seen")) == (0.5, True)
    assert network.leak.negative_slope == 0.1
    assert_is(pt, tree, "return self.leak(x)", "self.leak = nn.LeakyReLU(0.5)")


BRANCHES = """
if self.mode == 0:
    x = self.a(x)  # zero
elif self.mode == 1:
    x = self.b(x)
    if self.training:
        x = x * 2
else:
    return x
return self.tanh(x)
"""


@pytest.mark.parametrize("mode", [0, 1, 2])
def test_flatten_static_branches(fw, mode):
    network = fw.with_body(BRANCHES, f"self.mode = {mode}")
    tree = SymbolTree.create(network)
    tree.flatten_static_if_control_flow()
    tests = [
        str(node.get_args()[0])
        for node in tree.all_nodes()
        if node.get_node_type() is NodeType.ControlFlow
    ]
    assert tests == ["self.training"] * (mode == 1)
    assert_is(fw, tree, BRANCHES, f"self.mode = {mode}")


@pytest.mark.parametrize(
    ("node", "results"),
    [("if_node", "000"), ("else_node", "212"), ("if_node_1", "011"), ("else_node_1", "022")],
)
def test_flatten_one_branch(pt, node, results):
    for mode, result in enumerate(results):
        tree = SymbolTree.create(pt.with_body(BRANCHES, f"self.mode = {mode}"))
        tree.flatten_nodes(tree.get_node(node))
        assert_is(pt, tree, BRANCHES, f"self.mode = {result}")


def test_erasing_the_only_statement_of_a_branch(pt):
    tree = SymbolTree.create(pt.with_body("if x.ndim:\n    x = self.a(x)\nreturn x"))
    tree.erase("a")
    assert changed_lines(tree.diff()) == ["-x = self.a(x)", "+pass"]


def test_iteration_skips_erased_nodes_and_handles_are_hashable(pt):
    tree = SymbolTree.create(pt.with_body("x = self.a(x)\nx = self.b(x)\nreturn x"))
    seen = set()
    for node in tree.nodes():
        seen.add(node)
        if node.get_name() == "a":
            tree.erase("b")
    assert seen == set(tree.nodes())
    assert TreeNodeHelper.get_sub_tree(tree.get_node("a")) is None
    assert name("x") != "x"


MISUSES = {
    "erase twice": (RuntimeError, lambda t, new: t.erase(t.erase("relu"))),
    "erase an input": (RuntimeError, lambda t, new: t.erase("input_x")),
    "erase a definition": (RuntimeError, lambda t, new: t.erase("a")),
    "erase a nested value": (RuntimeError, lambda t, new: t.erase("b")),
    "replace a definition": (RuntimeError, lambda t, new: t.replace(t.get_node("a"), [new])),
    "replace with nothing": (ValueError, lambda t, new: t.replace(t.get_node("a"), [])),
    "unknown name": (RuntimeError, lambda t, new: t.before("nothing")),
    "before an input": (RuntimeError, lambda t, new: t.insert(t.before("input_x"), new)),
    "index": (ValueError, lambda t, new: t.get_node("a").set_arg(1, "x")),
    "negative index": (ValueError, lambda t, new: t.set_output(-1, "x")),
    "out_idx": (RuntimeError, lambda t, new: t.get_node("a").set_arg_by_node(0, new, 1)),
    "not a branch": (ValueError, lambda t, new: t.flatten_nodes(t.get_node("a"))),
    "not a tree": (TypeError, lambda t, new: t.get_node("a").get_sub_tree()),
    "not a node": (TypeError, lambda t, new: t.insert(t.after("a"), "x")),
    "not inserted": (RuntimeError, lambda t, new: t.erase(new)),
    "foreign": (
        ValueError,
        lambda t, new: t.wrap(SymbolTree.create(t.get_origin_network()).get_node("a"), "abs"),
    ),
    "repeated input": (
        ValueError,
        lambda t, new: t.insert(t.after("input_x"), Node.create_input("x")),
    ),
    "bad text": (ValueError, lambda t, new: t.wrap("a", "nn.ReLU(")),
    "class": (ValueError, lambda t, new: t.wrap("a", "nn.Dropout")),
    "not a value": (ValueError, lambda t, new: t.wrap("a", "await $X")),
    "not text": (TypeError, lambda t, new: t.wrap("a", "\ud800")),
    "unknown layer": (ValueError, lambda t, new: t.wrap("a", "nn.Nothing()")),
    "bad target": (
        ValueError,
        lambda t, new: t.insert(t.after("b"), call(new.get_instance(), "1 2")),
    ),
    "too many arguments": (
        RuntimeError,
        lambda t, new: Node.create_call_cell(new.get_instance(), ["x"], [name("x")] * 3),
    ),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_misuse_raises_and_changes_nothing(pt, misuse):
    tree = SymbolTree.create(pt.with_body("y = self.a(x)\nx = self.relu(x)\nreturn y + self.b(x)"))
    kind, act = MISUSES[misuse]
    with pytest.raises(kind) as raised:
        act(tree, call(pt.nn.Tanh(), "z"))
    assert isinstance(raised.value, irtool.Error)
    assert changed_lines(tree.diff()) == ["-x = self.relu(x)"] * (misuse == "erase twice")


def test_inserting_twice_or_into_a_sub_tree_is_refused(fw):
    tree = SymbolTree.create(fw.with_body("return self.a(x)"))
    inner = fw.with_body("return self.b(x)")
    node = tree.insert(tree.after("input_x"), call(inner, is_sub_net=True))
    with pytest.raises(ValueError, match="inserted already"):
        tree.insert(tree.after("input_x"), node)
    with pytest.raises(ValueError, match="another tree"):
        tree.insert(node.get_sub_tree().after("b"), call(fw.nn.Tanh()))
    node.get_sub_tree().wrap("b", "nn.Tanh()")
    assert fw.run(tree.get_network()) == fw.run(fw.with_body("return self.a(self.tanh(self.b(x)))"))


def test_a_class_without_source(pt):
    scope = {}
    exec(pt.source("class Net(nn.Cell):\n    def construct(self, x): return x"), scope)
    with pytest.raises(TypeError, match=r"Net\.forward"):
        SymbolTree.create(scope["Net"]())


def test_bypass_passes_on_the_input_wherever_its_keyword_stands(pt):
    tree = SymbolTree.create(
        pt.with_body("return nn.functional.linear(weight=self.a.weight, input=x)")
    )
    tree.bypass("linear")
    assert changed_lines(tree.diff())[-1] == "+return x"


def test_an_alias_that_the_function_shadows_is_refused(pt):
    tree = SymbolTree.create(pt.with_body("N, F = x.shape\nreturn self.a(x)"))
    with pytest.raises(irtool.Error, match="`F` is a variable on line"):
        tree.wrap("a", "F.relu")


def test_edges_run_through_attributes_of_self(pt):
    tree = SymbolTree.create(pt.with_body("self.kept = self.a(x)\nreturn self.b(self.kept)"))
    assert tree.get_node("a").get_users() == [tree.get_node("b")]
    assert tree.get_node("b").get_inputs() == [tree.get_node("a")]


def test_a_layer_exists_before_the_constructor_runs_the_function(pt):
    tree = SymbolTree.create(
        pt.with_body("return self.a(x)", "self.size = self(torch.zeros(4)).shape")
    )
    tree.wrap("a", "nn.Tanh()")
    assert_is(pt, tree, "return self.tanh(self.a(x))")


@pytest.mark.parametrize("value", ["self.a(x), x", "(self.a(x),\n x)", "tuple(v for v in (x, x))"])
def test_a_tuple_or_generator_that_moves_gets_its_parentheses(pt, value):
    network = pt.with_body(f"return {value}")
    tree = SymbolTree.create(network)
    for node in list(tree.nodes())[1:-1]:
        tree.insert(tree.after(node), call(pt.nn.Identity(), "unused"))
    tree.wrap("return", "tuple")
    assert_is(pt, tree, f"return {value}")
    tree = SymbolTree.create(network)
    tree.wrap("return", "tuple")
    assert_is(pt, tree, f"return {value}")
