"""Source for either framework, written once, for MindSpore. Neither is imported."""

import re
import textwrap

TORCH_NAMES = {
    "from mindspore import nn, ops": "import torch\nfrom torch import nn",
    "nn.Cell": "nn.Module",
    "construct": "forward",
    "nn.Dense": "nn.Linear",
    "nn.SequentialCell": "nn.Sequential",
    "nn.CellList": "nn.ModuleList",
    "nn.CellDict": "nn.ModuleDict",
    "ops": "torch",
    "cells": "children",
}


def spell(text, framework):
    pattern = "|".join(rf"\b{re.escape(name)}\b" for name in TORCH_NAMES)
    return (
        re.sub(pattern, lambda found: TORCH_NAMES[found[0]], text) if framework == "torch" else text
    )


def source(classes, framework):
    return spell(
        "from mindspore import nn, ops\n\n\n" + textwrap.dedent(classes).lstrip("\n"), framework
    )


def network_text(body, init=""):
    lines = "self.a = nn.Dense(4, 4)\nself.b = nn.Dense(4, 4)\n"
    lines += "self.relu = nn.ReLU()\nself.tanh = nn.Tanh()\n"
    indent = lambda text: textwrap.indent(textwrap.dedent(text).strip("\n"), " " * 8) + "\n"  # noqa: E731
    return (
        "class Net(nn.Cell):\n    def __init__(self):\n        super().__init__()\n"
        + indent(lines + textwrap.dedent(init).strip("\n"))
        + "\n    def construct(self, x):\n"
        + indent(body)
    )
