"""A change that the network can run, and that no call reaches, leaves `verify` unproven."""

import importlib
import re
import textwrap
from pathlib import Path

import irtool
import numpy as np
import pytest
from support import importing, spelling

X = np.random.default_rng(0).standard_normal((3, 4)).astype(np.float32)
_, *PARTS = re.split(
    r"^== (.*)\n", Path(__file__).with_name("hidden_changes.txt").read_text("utf-8"), flags=re.M
)
CASES = dict(zip(PARTS[::2], PARTS[1::2]))


def version(text, which):
    return re.sub("«(.*?)\\|(.*?)»", lambda found: found[1 + which], text)


def source_of(case, which, framework):
    body, *rest = re.split(r"^-- (\w+)\n", version(case, which), flags=re.M)
    parts = dict(zip(rest[::2], rest[1::2]))
    network = spelling.network_text(body, parts.get("init", ""))
    members = textwrap.indent(parts.get("class", ""), "    ")
    text = f"{network.replace('(self, x):', '(self, x, flag=False):')}\n{members}\n"
    return spelling.source(text + parts.get("module", ""), framework)


@pytest.fixture
def pair(tmp_path):
    def build(framework, case):
        modules = [importing.load(source_of(case, which, framework), tmp_path) for which in (0, 1)]
        x = importlib.import_module(framework).Tensor(X.copy())
        return modules[0].Net(), modules[1].Net(), x

    return build


def reported(report):
    return [Path(each.path).read_text().splitlines()[each.line - 1] for each in report.unreached]


def assert_hidden(old, new, x):
    report = irtool.verify(old, new, x, mode="eager")
    assert not report
    assert {check.status for check in report.checks} == {"equal"}, report
    assert [line[-6:] for line in reported(report)] == ["# here"], report
    reaching = irtool.verify(old, new, x, True, mode="eager")
    assert "differs" in {check.status for check in reaching.checks}, reaching


def assert_proven(old, new, x):
    report = irtool.verify(old, new, x, mode="eager")
    assert (report.equal, report.unreached) == (True, []), report


@pytest.mark.parametrize("name", CASES)
def test_case(on_cpu, pair, name):
    check = assert_hidden if name.startswith("hidden") else assert_proven
    check(*pair(on_cpu.framework, CASES[name]))


BOTH_ARMS = "if flag:\n    return «x + x|x * 2»\nreturn «-x|x * -1»"


def test_calls_pool_their_lines_and_partial_accepts_the_rest(pt, pair):
    old, new, x = pair("torch", BOTH_ARMS)
    for call in (x,), (x, True):
        assert not irtool.verify(old, new, *call)
    accepted = irtool.verify(old, new, x, partial=True)
    assert (accepted.equal, reported(accepted)) == (True, ["            return x * 2"])
    assert (
        f"never reached by these inputs: {accepted.unreached[0].path}:15."
        in str(accepted).splitlines()[-1]
    )
    for report in (
        irtool.verify(old, new, calls=[(x,), (x, True)]),
        irtool.verify(old, new, x, calls=[(x, True)]),
    ):
        assert (report.equal, {check.call for check in report.checks}) == (True, {1, 2})
    with pytest.raises(TypeError, match="each of calls must be tuple"):
        irtool.verify(old, new, calls=[x])
    with pytest.raises(RuntimeError, match="OLD does not run"):
        irtool.verify(old, new, x, calls=[("text",)])


def test_a_line_counts_only_where_the_results_were_compared(pt, pair):
    body = "if self.training:\n    x = x * «2|3»  # here\n    raise ValueError\nreturn x"
    report = irtool.verify(*pair("torch", body))
    assert (report.equal, len(report.unreached)) == (False, 1)
    last = str(report).splitlines()[-1]
    assert "skipped: outputs, second call, " in last
    assert "parameter gradients (eager, train)." in last


COMPILED = """\
return self.a(scaled(x, flag))
-- module
{}
def scaled(x, flag: bool):
    if flag:
        return x * {}  # here
    return «x + x|x * 2»
"""


@pytest.mark.filterwarnings("ignore:.*torch.jit.script.*")
@pytest.mark.parametrize(
    ("framework", "decorator"),
    [
        ("mind", "import mindspore\n@mindspore.jit"),
        ("pt", "@torch.compile(backend='eager')"),
        ("pt", "@torch.jit.script"),
    ],
)
def test_compiled_lines_count_when_they_ran(request, pair, framework, decorator):
    framework = request.getfixturevalue(framework).framework
    assert_proven(*pair(framework, COMPILED.format(decorator, 3)))
    assert_hidden(*pair(framework, COMPILED.format(decorator, "«3|4»")))


@pytest.mark.filterwarnings("ignore:.*torch.jit.script.*")
def test_a_scripted_layer(pt, pair):
    case = (
        "return self.block(x, flag)\n-- init\nself.block = torch.jit.script(Block())\n-- module\n"
        "class Block(nn.Cell):\n    def construct(self, x, flag: bool):\n"
        "        if flag:\n            return x * {}  # here\n        return «x + x|x * 2»\n"
    )
    assert_proven(*pair("torch", case.format(3)))
    assert_hidden(*pair("torch", case.format("«3|4»")))


BRANCHES = "if flag:\n    x = self.relu(self.b(x))\nreturn self.tanh(x)"


@pytest.mark.parametrize(
    "edit",
    [
        lambda tree: tree.bypass("relu"),
        lambda tree: tree.wrap("relu", "nn.Tanh()"),
        lambda tree: tree.substitute("self.b($X)", "self.a($X)"),
    ],
    ids=["bypass", "wrap", "substitute"],
)
def test_an_edit_in_a_branch(on_cpu, pair, edit):
    old, _, x = pair(on_cpu.framework, BRANCHES)
    tree = irtool.SymbolTree.create(old)
    tree.wrap("tanh", "nn.Identity()")
    assert_proven(old, tree.get_network(), x)
    edit(tree)
    report = irtool.verify(old, tree.get_network(), x, mode="eager")
    assert (report.equal, bool(report.unreached)) == (False, True)


def test_a_subclass_around_a_layer_leaves_its_branches_unchanged(pt, pair):
    old, new, x = pair("torch", BRANCHES)

    class Wrapped(type(new)):
        def forward(self, x):
            return super().forward(x) * 1

    new.__class__ = Wrapped
    assert_proven(old, new, x)


def test_other_weights_in_an_idle_layer_of_an_edited_network(pt, pair):
    old, new, x = pair("torch", BRANCHES)
    new.a = old.a
    assert reported(irtool.verify(old, new, x)) == ["            x = self.relu(self.b(x))"]


def test_an_edited_model_of_transformers(pt):
    torch, transformers = importlib.import_module("torch"), pytest.importorskip("transformers")
    config = transformers.GPT2Config(n_layer=2, n_embd=8, n_head=2, vocab_size=16)
    network = transformers.GPT2Model(config)
    tree = irtool.SymbolTree.create(network)
    for node in tree.find(torch.nn.LayerNorm)[:3]:
        tree.wrap(node, "nn.Identity()")
    assert_proven(network, tree.get_network(), torch.arange(6).reshape(2, 3))


def test_an_installed_package(pt, tmp_path):
    folder = tmp_path / "site-packages" / "zoo"
    folder.mkdir(parents=True)
    case = CASES["hidden: a function behind two others"]
    old, new = (importing.load(source_of(case, which, "torch"), folder).Net() for which in (0, 1))
    assert_hidden(old, new, importlib.import_module("torch").tensor(X))


def test_a_reloaded_module_and_code_without_a_file(pt, tmp_path):
    x = importlib.import_module("torch").tensor(X)
    for name in (str(tmp_path / "net.py"), "<stdin>"):
        networks = []
        for which in (0, 1):
            text, names = source_of(CASES["hidden: a branch"], which, "torch"), {"__name__": "net"}
            (tmp_path / "net.py").write_text(text)
            exec(compile(text, name, "exec"), names)
            networks.append(names["Net"]())
        report = irtool.verify(*networks, x)
        assert (report.equal, [each.line for each in report.unreached]) == (False, [15]), report
