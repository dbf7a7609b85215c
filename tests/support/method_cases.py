"""The Tensor method cases, and the tensors that their expressions name."""

import ast
from pathlib import Path

import mindspore as ms
import numpy as np

from support import cases

FOLDER = Path(__file__).parent.parent / "rewrite"
RECORDED = FOLDER / "mindspore_2_0_results.json"
CASES = [{"old": case.name, **case.fields} for case in cases.read("tensor_methods")]

ARRAYS = {
    "x": np.float32((np.arange(24) * 7 % 24) / 4 - 2.9).reshape(2, 3, 4),
    "m": np.float32((np.arange(12) * 5 % 12) / 2 - 2.3).reshape(3, 4),
    "p": np.float32((np.arange(12) * 7 % 12) / 4 + 1.25).reshape(3, 4),
    "s": np.float32([[2, 1, 0], [0.5, 3, 1], [4, -1, 5]]),
    "v": np.float32([0.3, -0.7, 0.9, 0.1]),
    "t": np.float32([[1, 3, 3, 1], [2, 2, 0, 0]]),
    "n": np.float32([[1, np.nan, 3], [4, 5, -2]]),
    "h": np.float16([[0.5, 1.5, -2], [4, 3, 1]]),
    "k": np.int32([[3, -7, 0, 5], [2, 9, -4, 1], [0, 6, 8, -1]]),
    "q": np.int8([[100, 100, 7], [90, 80, 70]]),
    "b": np.bool_([[1, 0, 1, 1], [0, 0, 1, 0], [1, 1, 1, 1]]),
    "i": np.int32([2, 0]),
    "j": np.int32([-1, 1, 20]),
    "g": np.int32([[0, 2], [1, 0], [2, 1]]),
    "u": np.float32([[10, 20], [30, 40], [50, 60]]),
    "z": np.complex64([1 + 2j, 3 - 4j]),
}

TEMPLATE = """\
import numpy as np
import mindspore as ms
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self, opaque=1):
        super().__init__()
        self.opaque = opaque

    def construct(self, {}):
        return {}
"""


def tensor_names(expression):
    names = {node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)}
    return sorted(names & ARRAYS.keys())


def source_of(expression, annotation=": ms.Tensor"):
    parameters = ", ".join(name + annotation for name in tensor_names(expression))
    return TEMPLATE.format(parameters, expression)


def inputs_of(expression):
    return lambda: [ms.Tensor(ARRAYS[name].copy()) for name in tensor_names(expression)]
