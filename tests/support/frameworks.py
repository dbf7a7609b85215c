"""Runs a test's network on either framework. Its source is written for MindSpore."""

import zlib

import mindspore as ms
import numpy as np
import torch

from support import spelling
from support.importing import load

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
        return spelling.spell(text, self.name)

    def source(self, classes):
        return spelling.source(classes, self.name)

    def module(self, classes):
        return load(self.source(classes), self.folder)

    def build(self, classes):
        return self.prepared(self.module(classes).Net())

    def from_text(self, text):
        return self.prepared(load(text, self.folder).Net())

    def with_body(self, body, init=""):
        """A network with the layers `a`, `b`, `relu` and `tanh`, which runs these lines."""
        return self.build(spelling.network_text(body, init))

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


def changed_lines(diff):
    """The added and removed lines, without their indentation."""
    lines = [
        line for line in diff.splitlines() if line[0] in "+-" and line[:3] not in ("+++", "---")
    ]
    return [line[0] + line[1:].strip() for line in lines]
