"""Each hook case gets its action, and is run before and after on the real frameworks."""

import irtool
import pytest
import torch
from support import cases, importing, running
from support.hook_programs import gradient, source_of

FIELDS = ("action", "level", "eager", "graph")
CASES = [
    pytest.param(case.body, *(case.fields.get(field, "-") for field in FIELDS), id=case.name)
    for case in cases.read("hooks")
]


def assert_gradient(module, mode, expected):
    if expected != "-":
        actual = gradient(module, mode)
        assert ("raises" if isinstance(actual, str) else f"{actual:g}") == expected


@pytest.mark.parametrize(("body", "action", "level", "eager", "graph"), CASES)
def test_hook(body, action, level, eager, graph, tmp_path):
    source = source_of(body)
    original = importing.load(source, tmp_path)
    assert_gradient(original, running.EAGER, eager)
    assert_gradient(original, running.GRAPH, graph)

    result = irtool.rewrite(source, unsafe=action != "move")
    assert bool(result.findings) == (action != "silent")
    assert all(level in ("-", finding.level) for finding in result.findings)
    if action != "move":
        assert result.code == source
        assert all(action.removeprefix("decline ") in f.message for f in result.findings)
        return

    assert all(finding.applied and finding.fix == "safe" for finding in result.findings)
    assert irtool.rewrite(result.code).findings == []
    fixed = importing.load(result.code, tmp_path)
    assert_gradient(fixed, running.EAGER, eager)
    assert_gradient(fixed, running.GRAPH, eager)


def test_fix_is_unsafe_if_graph_mode_would_refuse_the_hook(tmp_path):
    source = source_of("y = x * 2\nout = y * 3\nassert self.on\ny.register_hook(save)\nreturn out")
    source += "saved = []\ndef save(grad):\n    saved.append(grad.asnumpy())\n    return grad\n"
    result = irtool.rewrite(source, unsafe=True)
    assert [finding.fix for finding in result.findings] == ["unsafe"]
    assert gradient(importing.load(source, tmp_path), running.GRAPH) == 6
    assert gradient(importing.load(result.code, tmp_path), running.GRAPH) != 6


def test_jit_function(tmp_path):
    source = source_of("return compiled(x, self.off)") + (
        "@ms.jit\n"
        "def compiled(x, off):\n"
        "    out = x * 3\n"
        "    if off:\n"
        "        out = out + 1\n"
        "    x.register_hook(f)\n"
        "    return out\n"
    )
    assert gradient(importing.load(source, tmp_path), running.EAGER) == 3
    assert gradient(importing.load(irtool.rewrite(source).code, tmp_path), running.EAGER) == 30


@pytest.mark.parametrize("extra_import", ["", "import mindspore\n"])
def test_pytorch_is_left_alone(extra_import, tmp_path):
    source = extra_import + (
        "import torch\n"
        "def f(grad):\n"
        "    return grad * 10\n"
        "class Net(torch.nn.Module):\n"
        "    def forward(self, x):\n"
        "        y = x * 2\n"
        "        out = y.sum(axis=0) * 3\n"
        "        if self.training:\n"
        "            y.register_hook(f)\n"
        "        return out\n"
    )
    assert irtool.rewrite(source, unsafe=True).findings == []
    x = torch.ones(1, requires_grad=True)
    importing.load(source, tmp_path).Net()(x).backward()
    assert x.grad.item() == 60
