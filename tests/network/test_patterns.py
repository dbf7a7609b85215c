"""`substitute`, `find`, `--match`, `PatternEngine` and `apply`."""

from pathlib import Path

import irtool
import pytest
from irtool import Node, PatternEngine, PatternNode, Replacement, SymbolTree, VarNode
from support.frameworks import changed_lines
from support.program import run
from support.spelling import network_text

FUSE = ("self.relu(self.a($X))", "self.b($X)")
INIT = "self.drop = nn.Dropout()\nself.clip = nn.ReLU(inplace=True)"
# The body, the rule, and the body afterwards; None if nothing matches.
CASES = {
    "nested": ("return self.relu(self.a(x))", FUSE, "return self.b(x)"),
    "sequential": (
        "h = self.a(x)  # why\ny = self.relu(h)\nreturn y",
        FUSE,
        "# why\ny = self.b(x)\nreturn y",
    ),
    "rebinding": ("x = self.a(x)\nx = self.relu(x)\nreturn x", FUSE, "x = self.b(x)\nreturn x"),
    "chained": ("return self.relu(self.a(self.relu(self.a(x))))", FUSE, "return self.b(self.b(x))"),
    "adjacent": (
        "x = self.a(x)\nx = self.relu(x)\n" * 2 + "return x",
        FUSE,
        "x = self.b(x)\n" * 2 + "return x",
    ),
    "lazy": (
        "return [self.relu(self.a(v)) for v in x][0]",
        FUSE,
        "return [self.b(v) for v in x][0]",
    ),
    "past a pure layer": (
        "h = self.a(x)\nz = self.tanh(x)\nreturn self.relu(h) + z",
        FUSE,
        "z = self.tanh(x)\nreturn self.b(x) + z",
    ),
    "another user": ("h = self.a(x)\ny = self.relu(h)\ny += h\nreturn y", FUSE, None),
    "a user in a branch": (
        "h = self.a(x)\ny = self.relu(h)\nif x.ndim:\n    y = y + h\nreturn y",
        FUSE,
        None,
    ),
    "a user in a closure": ("f = lambda: h\nh = self.a(x)\nreturn self.relu(h) + f()", FUSE, None),
    "a user in the next pass": (
        "h = x\nfor _ in x:\n    x = x + h\n    h = self.a(x)\n    x = self.relu(h)\nreturn x",
        FUSE,
        None,
    ),
    "input rebound": ("h = self.a(x)\nx = x * 2\nreturn self.relu(h) + x", FUSE, None),
    "input overwritten": ("h = self.a(x)\nx.mul_(2)\nreturn self.relu(h)", FUSE, None),
    "input added to": ("z = x\nh = self.a(x)\nz += 1\nreturn self.relu(h)", FUSE, None),
    "in-place layer": ("h = self.a(x)\nz = self.clip(x)\nreturn self.relu(h) + z", FUSE, None),
    "into a branch": ("h = self.a(x)\nif x.ndim:\n    x = self.relu(h)\nreturn x", FUSE, None),
    "near miss": ("return self.relu(self.b(x))", FUSE, None),
    "resolved name": (
        "return torch.nn.functional.relu(x)",
        ("F.relu($X)", "torch.tanh($X)"),
        "return torch.tanh(x)",
    ),
    "shadowed name": ("F = self\nreturn F.relu(x)", ("F.relu($X)", "torch.tanh($X)"), None),
    "other arguments": (
        "return torch.sum(x, 1, keepdim=True)",
        ("torch.sum($X, $$$A)", "$X.sum($$$A)"),
        "return x.sum(1, keepdim=True)",
    ),
    "no other arguments": (
        "return torch.sum(x + 1)",
        ("torch.sum($X, $$$A)", "$X.sum($$$A)"),
        "return (x + 1).sum()",
    ),
    "constant": ("return x * 2 + x * 3", ("$X * 2", "$X + $X"), "return x + x + x * 3"),
    "same value twice": (
        "return x * torch.sigmoid(x) + x * torch.sigmoid(-x)",
        ("$X * torch.sigmoid($X)", "nn.functional.silu($X)"),
        "return nn.functional.silu(x) + x * torch.sigmoid(-x)",
    ),
    "effect repeated": ("return self.drop(x) * 2", ("$X * 2", "$X + $X"), None),
    "effect dropped": ("return x + self.drop(x)", ("$X + $Y", "$X"), None),
    "effects reordered": ("return self.drop(x) - self.drop(-x)", ("$X - $Y", "-$Y + $X"), None),
    "its own result": (
        "return self.a(x)",
        ("self.a($X)", "self.a(self.a($X))"),
        "return self.a(self.a(x))",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_substitute_and_the_command_line_agree(pt, case):
    body, (pattern, replacement), after = CASES[case]
    module = pt.module(network_text(body, INIT))
    expected = pt.source(network_text(after or body, INIT))
    tree = SymbolTree.create(module.Net())
    assert (tree.substitute(pattern, replacement) > 0) == (after is not None)
    assert tree.get_code() == expected
    assert (
        run("rewrite", "-w", "--match", pattern, "--replace", replacement, module.__file__).status
        == 0
    )
    assert Path(module.__file__).read_text() == expected


def test_substitute_counts_imports_and_runs(fw):
    tree = SymbolTree.create(fw.with_body("x = self.relu(x)\nreturn self.relu(self.a(x))"))
    assert [node.get_name() for node in tree.find("self.relu(self.a($X))")] == ["relu_1"]
    assert tree.substitute("self.relu($X)", "F.tanh($X) * math.pi") == 2
    expected = fw.run(
        fw.with_body("import math\nreturn self.tanh(self.a(self.tanh(x) * math.pi)) * math.pi")
    )
    assert fw.run(tree.get_network()) == fw.run(fw.from_text(tree.get_code())) == expected


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("f(", "x"), ("$X", "x"), ("f($X)", "$Y"), ("a = 1", "b"), ("$$$A", "x"), ("a", "*a")],
)
def test_a_bad_pattern_is_refused(pt, pattern, replacement):
    with pytest.raises(ValueError, match="`") as raised:
        SymbolTree.create(pt.with_body("return x")).substitute(pattern, replacement)
    assert isinstance(raised.value, irtool.Error)
    assert run("rewrite", "--match", pattern, "--replace", replacement, "-").status == 2


def test_the_users_rule_runs_alone_and_can_be_silenced():
    source = (
        b"import mindspore as ms\n"
        b"t = ms.ops.relu(ms.Tensor([1.0])).sum(axis=0)\n"
        b"ms.ops.relu(t)  # irtool: ignore\n"
    )
    rule = ("--match", "ops.relu($X)", "--replace", "ms.ops.gelu($X)")
    alone = source.replace(b"relu", b"gelu", 1)
    assert run("rewrite", *rule, "-", stdin=source).raw == alone
    assert (
        run("check", *rule, "--format", "json", "-", stdin=source).json["findings"][0]["pass"]
        == "match"
    )
    assert run(
        "rewrite", *rule, "--pass", "remap-tensor-methods", "-", stdin=source
    ).raw == alone.replace(b"axis", b"dim")
    assert run("rewrite", *rule[:2], "-").status == 2


class ToTanh(Replacement):
    def __init__(self, nn):
        self.nn = nn

    def build(self, pattern, is_chain_pattern, matched):
        first, *_, last = matched.values()
        return [Node.create_call_cell(self.nn.Tanh(), last.get_targets(), first.get_args()[:1])]


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (
            "x = self.a(x)\nx = self.relu(x)\nreturn self.relu(self.b(x))",
            "return self.tanh(self.tanh(x))",
        ),
        (
            "h = self.a(-x)\nif x.ndim:\n    x = self.relu(self.b(h))\nreturn x",
            "return self.tanh(self.a(-x))",
        ),
        ("h = self.a(-x)\ny = self.relu(h)\nreturn y", "return self.tanh(-x)"),
        ("return self.body(x)", "return self.tanh(self.tanh(x))"),
        ("x = self.a(x)\ny = self.relu(x)\ny += x\nreturn y", None),
        ("h = self.a(x)\nx = x * 2\nreturn self.relu(h) + x", None),
        ("self.kept = self.a(x)\nreturn self.relu(self.kept)", None),
    ],
)
def test_pattern_engine(fw, body, after):
    network = fw.with_body(
        body, "self.body = nn.SequentialCell(nn.Dense(4, 4), nn.ReLU(), nn.Dense(4, 4), nn.ReLU())"
    )
    tree = SymbolTree.create(network)
    assert not PatternEngine([fw.Dense, fw.nn.ReLU]).apply(tree)
    assert PatternEngine([fw.Dense, fw.nn.ReLU], ToTanh(fw.nn)).apply(tree) == (after is not None)
    expected = fw.run(fw.with_body(after) if after else network)
    assert fw.run(tree.get_network()) == fw.run(fw.from_text(tree.get_code())) == expected


def test_patterns_from_nodes_and_with_wildcards(pt):
    for from_node in (True, False):
        tree = SymbolTree.create(pt.with_body("return self.relu(self.a(x + 1))"))
        pattern = PatternNode("act", pt.nn.ReLU, [PatternNode("fc", pt.Dense, [VarNode()])])
        if from_node:
            pattern = PatternNode.create_pattern_from_node(tree.get_node("relu"))
        assert PatternEngine(pattern, ToTanh(pt.nn)).apply(tree)
        assert changed_lines(tree.diff())[-1] == "+return self.Tanh(x + 1)"


def test_apply_keeps_earlier_edits_and_handles(mind):
    network = mind.with_body("y = self.a(x)\nreturn y.max(axis=1)")
    tree = SymbolTree.create(network)
    node = tree.get_node("a")
    tree.wrap(node, "nn.Identity()")
    findings = tree.apply("reorder-hooks", "remap-tensor-methods")
    assert [(finding.rule, finding.applied) for finding in findings] == [("max", True)]
    assert tree.get_node("a") is node
    tree.wrap(node, "$X * 1")
    assert changed_lines(tree.diff())[-2:] == [
        "+y = self.identity(self.a(x) * 1)",
        "+return y.max(dim=1)[0]",
    ]
    assert mind.run(tree.get_network()) == mind.run(network)
    assert tree.apply() == []
