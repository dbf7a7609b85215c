"""What a name from another of the project's files is, and when that file is read."""

from pathlib import Path

import pytest
from support.program import run

NETWORK = """\
from mindspore import nn
{imports}

class Net(nn.Cell):
    def __init__(self):
        self.block = {block}()

    def construct(self, x):
        return self.block(x).sum(axis=1)
"""
BLOCK = """\
from mindspore import nn

class Block(nn.Cell):
    def construct(self, x):
        return {}
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def fixes(path):
    return [finding["fix"] for finding in run("check", path, "--format", "json").json["findings"]]


@pytest.mark.parametrize(("result", "expected"), [("x * 2", ["safe"]), ("x.asnumpy()", [])])
@pytest.mark.parametrize(
    ("imports", "block"),
    [
        ("from .layers.block import Block", "Block"),
        ("from ..src.layers import block", "block.Block"),
        ("from src.layers import Block as B", "B"),
        ("import src.layers.block", "src.layers.block.Block"),
        ("from layers import *", "Block"),
    ],
)
def test_follows_imports(imports, block, result, expected):
    write(
        {
            "src/net.py": NETWORK.format(imports=imports, block=block),
            "src/layers/__init__.py": "from .block import *\nfrom . import block\n",
            "src/layers/block.py": "from . import *\n" + BLOCK.format(result),
        }
    )
    assert fixes("src/net.py") == expected


@pytest.mark.parametrize("neighbour", [{}, {"block.py": "print 'not Python 3'\n"}])
def test_missing_or_broken_neighbour_proves_nothing(neighbour):
    write({"net.py": NETWORK.format(imports="from block import Block", block="Block"), **neighbour})
    assert fixes("net.py") == ["unsafe"]


def test_star_import_can_turn_np_into_numpy():
    text = "import mindspore.numpy as np\nfrom helpers import *\nnp.ones(3).sum(axis=0)\n"
    write({"main.py": text, "helpers.py": "import os\n"})
    assert fixes("main.py") == ["safe"]
    write({"helpers.py": "import numpy as np\n"})
    assert "np.ones(3).sum(0)" in run("rewrite", "main.py").out


def test_base_class_in_another_file():
    text = "from block import Block\nclass Net(Block):\n  def construct(self, x): x.sum(axis=1)\n"
    write({"net.py": text, "block.py": BLOCK.format("x")})
    assert fixes("net.py") == ["safe"]
