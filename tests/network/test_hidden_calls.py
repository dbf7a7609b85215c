"""`find` covers every call of a layer, and an edit that some calls would miss is refused."""

import re
import textwrap
from pathlib import Path

import irtool
import pytest
from irtool import SymbolTree
from support.frameworks import Framework

CASES = {
    name: (marks.split(), *re.split(r"^--\n", body, flags=re.MULTILINE))
    for name, marks, body in re.findall(
        r"^=== ([^[\n]*?)(?: \[(.*)\])?\n((?:(?!===).*\n)*)",
        Path(__file__).with_name("hidden_calls.txt").read_text(),
        re.MULTILINE,
    )
}
RUNS = [
    (n, f) for n, case in CASES.items() for f in ("torch", "mindspore")[: 2 - ("torch" in case[0])]
]
SHIFTED = """
class Shifted(nn.ReLU):
    def construct(self, x):
        return super().construct(x) + 3


"""


def classes(top, init, methods):
    if "def construct" not in methods:
        methods += "\ndef construct(self, x):\n    return self.act(x) + self.more(x)\n"
    return (
        f"{top}\n\nclass Net(nn.Cell):\n    def __init__(self):\n        super().__init__()\n"
        + textwrap.indent("self.act = nn.ReLU()\n" + init, " " * 8)
        + "\n"
        + textwrap.indent(methods, " " * 4)
    )


def shift(tree):
    for node in tree.find("nn.ReLU"):
        tree.wrap(node, "$X + 3")
    return tree


@pytest.mark.parametrize(("name", "framework"), RUNS)
def test_every_call_is_wrapped_once(name, framework, tmp_path):
    fw = Framework(framework, tmp_path)
    marks, *parts = CASES[name]
    text = classes(*parts)
    expected = fw.run(fw.build(SHIFTED + text.replace("nn.ReLU()", "Shifted()")))
    module = fw.module(text)
    network = fw.prepared(module.Net())
    tree = shift(SymbolTree.create(network))
    assert fw.run(tree.get_network()) == expected
    assert fw.run(network) == fw.run(fw.build(text)) != expected

    trees = [tree] if "live" in marks else [tree, shift(SymbolTree.load(module.__file__, "Net"))]
    for each in trees:
        if "unsaved" in marks:
            with pytest.raises(irtool.Error, match="source cannot say"):
                each.diff()
        else:
            assert fw.run(fw.from_text(each.get_code())) == expected


def test_another_entry_has_nodes_of_its_own(fw):
    methods = "def more(self, x):\n    return x\n\ndef encode(self, x):\n    return self.act(x)\n"
    network = fw.build(classes("", "", methods))
    tree = SymbolTree.create(network)
    assert [len(node.get_inputs()) for node in tree.find(fw.nn.ReLU)] == [1, 1]
    x = fw.tensor([-1.0])
    for new in (shift(tree).get_network(), fw.from_text(tree.get_code())):
        assert (float(new.encode(x)), float(network.encode(x))) == (3, 0)


def test_finding_runs_no_layer(fw):
    network = fw.build(classes(*CASES["property"][1:]))
    calls = []
    network.act.register_forward_hook(lambda *_: calls.append(1) and None)
    shift(SymbolTree.create(network))
    assert calls == []


HELPER = "def squash(x):\n    return ops.tanh(x)\n"
GATE = """@property
def gate(self):
    return {}(ops.ones(4))

def more(self, x):
    return {} * self.gate
"""
LOST = {
    "decorator": (
        CASES["decorator with a path of its own"][1:],
        lambda tree: tree.wrap("act", "$X + 1"),
    ),
    "__call__": (CASES["call that skips the function"][1:], lambda tree: tree.bypass("act")),
    "cannot be edited": (
        ("", "", GATE.format("ops.tanh", "x")),
        lambda tree: tree.substitute("torch.tanh($X)", "$X"),
    ),
    "also reached": (
        (HELPER, "", GATE.format("squash", "squash(x)")),
        lambda tree: tree.wrap(tree.find("torch.tanh")[0], "$X + 1"),
    ),
    "replaced on the instance": (
        ("", "self.more = nn.SequentialCell(nn.ReLU())\nself.more[0].construct = ops.tanh\n", ""),
        shift,
    ),
}


@pytest.mark.parametrize("words", LOST)
def test_an_edit_that_would_be_lost_raises(pt, words):
    parts, edit = LOST[words]
    tree = SymbolTree.create(pt.build(classes(*parts)))
    with pytest.raises(irtool.Error, match=words):
        edit(tree)
    assert tree.diff() == ""


def test_a_hook_that_reaches_the_original_through_a_global_raises(pt):
    module = pt.module(
        classes(
            "def hook(layer, inputs, y):\n    return NET.act(y)\n", "self.more = nn.Tanh()\n", ""
        )
    )
    module.NET = module.Net()
    module.NET.more.register_forward_hook(module.hook)
    with pytest.raises(irtool.Error, match="through the global `NET`"):
        shift(SymbolTree.create(module.NET)).get_network()


@pytest.mark.parametrize("options", [{}, {"use_reentrant": False, "early_stop": False}])
def test_recompute_keeps_its_options(mind, options):
    import contextlib

    import mindspore as ms

    entered = []

    def contexts():
        entered.append(1)
        return contextlib.nullcontext(), contextlib.nullcontext()

    text = classes("", "self.more = nn.Dense(4, 4)\n", "")
    x = mind.tensor([[1.0, -2.0, 3.0, -4.0]])
    gradients = []
    for network in (mind.build(text), mind.build(SHIFTED + text.replace("nn.ReLU()", "Shifted()"))):
        network.recompute(**options, **({"context_fn": contexts} if options else {}))
        new = network if gradients else shift(SymbolTree.create(network)).get_network()
        gradients.append(ms.grad(lambda x, new=new: new(x).square().sum())(x).asnumpy().tolist())
    assert gradients[0] == gradients[1]
    assert len(entered) == 2 * bool(options)


@pytest.mark.parametrize("name", ["overridden call", "forward hook", "hook of a child"])
def test_a_picture_says_what_it_leaves_out(pt, name):
    module = pt.module(classes(*CASES[name][1:]))
    trees = [SymbolTree.create(module.Net()), SymbolTree.load(module.__file__, "Net")]
    # From source, an overridden `__call__` is drawn.
    for tree in trees[: 1 if name == "overridden call" else 2]:
        with pytest.warns(UserWarning, match="leaves out the hook or `__call__` at generated"):
            tree.to_dot()


def test_an_attribute_that_only_a_constructor_reads_cannot_be_set(fw):
    top = "class Scaled(nn.Cell):\n    def __init__(self):\n        super().__init__()\n"
    top += "        self.width = 4\n        self.factor = self.width**-0.5\n\n"
    top += "    def construct(self, x):\n        return x * self.factor\n"
    tree = SymbolTree.create(fw.build(classes(top, "self.more = Scaled()\n", "")))
    with pytest.raises(irtool.Error, match="uses `width` when it is built"):
        tree.get_node("more").set_attribute("width", 1)
    before = fw.run(tree.get_network())
    tree.get_node("more").set_attribute("factor", 1)
    assert fw.run(tree.get_network()) != before


@pytest.mark.parametrize(("layer", "key"), [("Dropout(p=0.5)", "p"), ("Conv1d(1, 1, 3)", "stride")])
def test_nor_can_one_that_a_cell_passed_to_its_operator(mind, layer, key):
    tree = SymbolTree.create(mind.build(classes("", f"self.more = nn.{layer}\n", "")))
    with pytest.raises(irtool.Error, match="when it is built"):
        tree.get_node("more").set_attribute(key, {"p": 0.25, "stride": (1, 2)}[key])


def test_the_forward_of_a_sequence_calls_only_its_children(pt):
    init = "self.all = nn.ModuleList([nn.Sequential(nn.Identity()) for _ in range(2)])\n"
    methods = (
        "def forward(self, x):\n    return [f(x) for f in self.all][0] + self.all[1].forward(x)\n"
    )
    network = pt.build(classes("", init, methods.replace("def forward", "def construct")))
    tree = SymbolTree.create(network)
    for node in tree.find(pt.nn.Sequential):
        tree.wrap(node, "$X + 1")
    assert float(tree.get_network()(pt.tensor(0.0))) == 1


def test_a_graph_that_the_original_compiled_is_not_reused(mind):
    init = "import mindspore\nself.more = mindspore.vmap(self.act)\n"
    network = mind.build(classes("", init, ""))
    x = mind.tensor([[1.0]])
    assert float(network(x)) == 2
    assert float(shift(SymbolTree.create(network)).get_network()(x)) == 8
