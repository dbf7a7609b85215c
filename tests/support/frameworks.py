"""Runs a test's network on either framework. Its source is written for MindSpore."""

import re
import textwrap
import zlib

import mindspore as ms
import numpy as np
import torch

from support.importing import load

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
INPUT = np.random.default_rng(0).standard_normal((2, 4)).astype(np.float32)


class Framework:
    def __init__(self, name, folder):
        self.name = name
        self.folder = folder
        self.is_torch = name == "torch"
        self.nn = torch.nn if self.is_torch else ms.nn
        self.ops = torch if self.is_torch else ms.ops
        self.Dense = torch.nn.Linear if self.is_torch else ms.nn.Dense
        self.Base = torch.nn.Module if self.is_torch else ms.nn.Cell
        ms.set_context(mode=ms.PYNATIVE_MODE)

    def spell(self, text):
        pattern = "|".join(rf"\b{re.escape(name)}\b" for name in TORCH_NAMES)
        return re.sub(pattern, lambda found: TORCH_NAMES[found[0]], text) if self.is_torch else text

    def source(self, classes):
        return self.spell(
            "from mindspore import nn, ops\n\n\n" + textwrap.dedent(classes).lstrip("\n")
        )

    def module(self, classes):
        return load(self.source(classes), self.folder)

    def build(self, classes):
        return self.prepared(self.module(classes).Net())

    def from_text(self, text):
        return self.prepared(load(text, self.folder).Net())

    def with_body(self, body, init=""):
        """A network with the layers `a`, `b`, `relu` and `tanh`, which runs these lines."""
        return self.build(network_text(body, init))

    def prepared(self, network):
        """In inference mode, and with weights that depend only on their names."""
        for name, parameter in self.parameters(network).items():
            random = np.random.default_rng(zlib.crc32(name.encode()))
            values = self.tensor(random.uniform(-1, 1, tuple(parameter.shape)).astype(np.float32))
            if self.is_torch:
                parameter.data = values
            elif parameter.requires_grad:
                parameter.set_data(values)
        return self.train(network, False)

    def parameters(self, network):
        return dict(network.named_parameters() if self.is_torch else network.parameters_and_names())

    def train(self, network, mode=True):
        return network.train(mode) if self.is_torch else network.set_train(mode)

    def tensor(self, array):
        return torch.tensor(array) if self.is_torch else ms.Tensor(array)

    def run(self, network, *more):
        result = network(self.tensor(INPUT), *more)
        parts = result if isinstance(result, tuple) else [result]
        return [
            (part.detach().numpy() if self.is_torch else part.asnumpy()).tolist() for part in parts
        ]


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


def changed_lines(diff):
    """The added and removed lines, without their indentation."""
    lines = [
        line for line in diff.splitlines() if line[0] in "+-" and line[:3] not in ("+++", "---")
    ]
    return [line[0] + line[1:].strip() for line in lines]
