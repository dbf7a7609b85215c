"""What a thread keeps from one file to the next changes no finding."""

from pathlib import Path

import pytest
from support.program import run

NETWORK = """\
from mindspore import nn
from .block import make


class Net(nn.Cell):
    def __init__(self):
        self.matmul = nn.MatMul()

    def construct(self, x):
        x += 1
        return self.matmul(x, x), make(x).sum(axis=1)
"""
TORCH = "import torch\n\ny = torch.tensor([3]) // 2\n"


@pytest.fixture
def _projects():
    """Alike in their names, and not in what those mean."""
    for number in range(12):
        folder = Path(f"p{number:02}/src")
        folder.mkdir(parents=True)
        (folder / "net.py").write_text(NETWORK)
        result = "x.asnumpy()" if number % 2 else "mindspore.ops.abs(x)"
        (folder / "block.py").write_text(f"import mindspore\ndef make(x): return {result}\n")
        settings = "amp_level = 'O2'\n" if number % 3 == 0 else ""
        # Some are past what is kept of a project.
        (folder.parent / "train.py").write_text("#" * (number % 4) * 900_000 + "\n" + settings)
    Path("p11/other.py").write_text(TORCH)


@pytest.mark.usefixtures("_projects")
@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
def test_a_folder_gives_the_findings_of_its_files(jobs):
    def findings(*paths):
        return run("check", jobs, "--format", "json", *paths).json["findings"]

    together = findings(".")
    assert together == [each for path in sorted(Path().rglob("*.py")) for each in findings(path)]
    layers = [each["fix"] for each in together if each["rule"] == "layer-to-function"]
    assert layers == ["unsafe", "safe", "safe"] * 4
    assert [each["path"] for each in together if each["rule"] == "sum"] == [
        f"p{number:02}/src/net.py" for number in range(0, 12, 2)
    ]


@pytest.mark.usefixtures("_projects")
@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
def test_the_summary_asks_for_the_release_of_each_package(jobs):
    summary = run("check", jobs, ".").err
    assert "`--from mindspore=RELEASE`" in summary
    assert "`--from torch=RELEASE`" in summary


OPERATORS = """\
from mindspore import nn, ops

shared = ops.ResizeBilinear((4, 4))


class Base(nn.Cell):
    def __init__(self):
        self.up = ops.ResizeBilinear((4, 4))
"""


@pytest.mark.parametrize("other", ["earlier.py", "the_later.py"])
@pytest.mark.parametrize("names", [0, 3000])
@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("from operators import shared\n", "may import it"),
        ("from operators import *\nprint(f'{shared}')\n", "uses it too"),
        ("from operators import Base\nBase().up(x)\n", "uses it too"),
    ],
)
def test_a_use_is_seen_in_a_file_that_came_before_or_after(other, names, text, note):
    Path("operators.py").write_text(OPERATORS)
    Path(other).write_text(text + "".join(f"name_{number} = 0\n" for number in range(names)))
    findings = run("check", "-j1", "--format", "json", ".").json["findings"]
    assert f"{other} {note}" in [each["message"] for one in findings for each in one["notes"]]
