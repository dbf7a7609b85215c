"""Counts instructions and peak memory of `irtool rewrite`, for an input and for ten times as much.

Usage: scaling.py [SHAPE...]. It needs Valgrind and GNU time, and fails if a ratio is over 12.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

MINDSPORE = "import numpy as np\nimport mindspore as ms\nfrom mindspore import nn, ops\n"
CELL = "class Net{}(nn.Cell):\n    def construct(self, x):\n"
TORCH = "import torch\nimport torch.nn.functional as F\nclass Net(torch.nn.Module):\n"
TORCH += "    def forward(self, x):\n"


def repeated(text, count):
    return "".join(text.format(i=i, j=i + 1) for i in range(count))


def in_cell(lines, count, first="y0 = x"):
    indented = "".join(f"        {line}\n" for line in lines.split("\n"))
    return f"{MINDSPORE}{CELL.format('')}        {first}\n{repeated(indented, count)}"


def chain_of_imports(count):
    link = "from net{i} import f{i}\ndef f{j}(x):\n    return f{i}(x).sum(axis=0)\n"
    first = MINDSPORE + "def f0(x):\n    return ops.relu(x)\n"
    return [first, *(link.format(i=i, j=i + 1) for i in range(count))]


def star_package(count):
    module = MINDSPORE + CELL + "        return ops.relu(x).sum(axis=1) + np.float(1)\n"
    files = {f"models/net{i}": module.format(i) for i in range(count)}
    files["models/__init__"] = repeated("from .net{i} import *\n", count)
    files["train"] = MINDSPORE + "from models import *\nNet0()(ops.ones(2)).sum(axis=0)\n"
    return files


SHAPES = {
    "chain of imports": chain_of_imports,
    "star imports": star_package,
    "many files": lambda n: [in_cell("y{j} = y{i}.sum(axis=1)", 3)] * n,
    "many classes": lambda n: (
        MINDSPORE + repeated(CELL.format("{i}") + "        return x.sum(axis=1)\n", n)
    ),
    "long function": lambda n: in_cell("x = ops.relu(x) + {i}", n) + "        x.sum(axis=1)\n",
    "many branches": lambda n: in_cell("if x.ndim > {i}:\n    x = x.sum(axis=1)", n),
    "chain of elif": lambda n: in_cell("elif x > {i}:\n    y = x.sum(axis=1)", n, "if x: pass"),
    "many methods": lambda n: in_cell("y{j} = y{i}.sum(axis=1)", n),
    "many hooks": lambda n: in_cell("a{i} = x * 2\nx = a{i} * 3\na{i}.register_hook(abs)", n),
    "many renames": lambda n: in_cell("y{i} = np.float(1) + ops.TensorAdd()(x, x)", n),
    "many unfixed": lambda n: in_cell("ms.set_context(device_id={i})", n),
    "many in torch": lambda n: TORCH + repeated("        x = F.upsample(x, {j}) // 2\n", n),
    "long line": lambda n: in_cell("", 0, "y = [" + repeated("x.sum(axis={i}), ", n) + "]"),
    "long sum": lambda n: in_cell("", 0, "y = x" + repeated(" + x.sum(axis={i})", n)),
}


def cost(texts):
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(texts, str):
            texts = [texts]
        if isinstance(texts, list):
            texts = {f"net{index}": text for index, text in enumerate(texts)}
        for name, text in texts.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, f"{name}.py").write_text(text)

        def figure(pattern, *tool):
            command = [*tool, "irtool", "rewrite", "-j1", "."]
            options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
            said = subprocess.run(command, cwd=scratch, check=True, **options).stderr
            return int(re.search(pattern, said)[1])

        instructions = figure(r"Collected : (\d+)", "valgrind", "--tool=callgrind")
        return instructions, figure(r"peak=(\d+)", "time", "-f", "peak=%M")


def main(shapes):
    worst = 0
    for name in shapes or SHAPES:
        small, large = (cost(SHAPES[name](count)) for count in (300, 3000))
        ratios = [b / a for a, b in zip(small, large)]
        worst = max(worst, *ratios)
        print(f"{name:17} instructions ×{ratios[0]:.1f}, memory ×{ratios[1]:.1f}", flush=True)
    return worst > 12


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
