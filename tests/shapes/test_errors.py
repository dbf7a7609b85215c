"""The `shapes` pass reports what must raise, at its line, and nothing else."""

import runpy
import traceback

import pytest
import torch
from support.graphs import network
from support.program import run, write_files

INIT = "self.a, self.b = nn.Linear(4, 6), nn.Linear(5, 2)"
CHOICE = "y = self.a(x)\n"


def findings(*arguments):
    result = run("check", *arguments, "--pass", "shapes", "--format", "json")
    assert result.status == int(bool(result.json["findings"])), result.err
    return result.json["findings"]


def line_that_raises(x):
    try:
        runpy.run_path("net.py")["Net"]().eval()(x)
    except (RuntimeError, IndexError, ValueError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        return [frame.lineno for frame in frames if frame.filename == "net.py"][-1]


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("self.b(y)", "`b` (Linear) cannot take 3×6 and a weight of 2×5"),
        ("y.view(4, -1)", "18 elements cannot be divided by 4"),
        ("torch.cat([x, y])", "dimension 1 has sizes of 4 and 6"),
        ("x + y", "sizes of 4 and 6 do not broadcast"),
        ("y @ x", "the inner sizes are 6 and 3"),
        ("self.a(x.double())", "their dtypes are float64 and float32"),
        ("y.sum(2)", "there is no dimension 2"),
        ("y[:, 6]", "index 6 is out of range"),
    ],
)
def test_an_error_is_found_where_the_framework_raises(last, words):
    write_files({"net.py": network(INIT, f"{CHOICE}z = {last}\nreturn z")})
    [finding] = findings("net.py:Net", "--shape", "3x4")
    assert (finding["line"], finding["level"]) == (line_that_raises(torch.ones(3, 4)), "breaks")
    assert words in finding["message"]


def test_each_size_is_traced_to_its_line():
    init = "self.conv = nn.Conv2d(3, 4, 3)\nself.fc = nn.Linear(100, 2)"
    forward = "x = self.conv(x).flatten(1)\nx = F.relu(x)\nreturn self.fc(x)"
    write_files({"net.py": network(init, forward)})
    [finding] = findings("net.py", "--shape", "1x3x8x8")
    assert [(note["line"], note["message"]) for note in finding["notes"][:2]] == [
        (11, "144 comes from here, where 1×4×6×6 becomes 1×144"),
        (9, "100 comes from this weight of 2×100"),
    ]


def test_layers_that_contradict_each_other_need_no_input():
    write_files({"net.py": network(INIT, "return self.b(F.relu(self.a(x)))")})
    [finding] = findings(".")
    assert finding["line"] == line_that_raises(torch.ones(3, 4))
    assert run("rewrite", "net.py").status == 0


def test_mindspore():
    source = """from mindspore import nn

class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.body = nn.SequentialCell(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.BatchNorm2d(16))

    def construct(self, x):
        return self.body(x)
"""
    write_files({"net.py": source})
    [finding] = findings("net.py")
    assert (finding["line"], "gets 8 channels and expects 16" in finding["message"]) == (9, True)


@pytest.mark.parametrize(
    "forward",
    [
        "return self.b(y) if y.sum() > 1e9 else y",
        "return self.b(y) if self.training else y",
        "try:\n    return self.b(y)\nexcept RuntimeError:\n    return y",
        "if y.numel() > 0:\n    return y\nreturn self.b(y)",
        "return self.b(y[:, torch.arange(6) > 0])",
        "y.resize_(3, 5)\nreturn self.b(y)",
        "y.data = y.data[:, :5]\nreturn self.b(y)",
        "with torch.autocast('cpu'):\n    return self.a(x.bfloat16())",
        "return torch.cat([torch.zeros(0), y])",
        "self.b = nn.Linear(6, 2)\nreturn self.b(y)",
    ],
)
def test_what_may_run_is_not_reported(forward):
    write_files({"net.py": network(INIT, CHOICE + forward)})
    with torch.no_grad():
        assert line_that_raises(torch.ones(3, 4)) is None
    assert findings("net.py") == findings("net.py", "--shape", "3x4") == []


def test_a_comment_silences_it():
    forward = "return self.b(self.a(x))  # irtool: ignore[shapes]"
    write_files({"net.py": network(INIT, forward)})
    assert findings("net.py") == findings("net.py", "--shape", "3x4") == []
