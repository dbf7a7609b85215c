"""Networks with hooks: the code around a `construct`, and its gradient."""

import textwrap

import mindspore as ms

TEMPLATE = """\
import mindspore as ms
from mindspore import nn, ops


def f(grad):
    return grad * 10


def g(grad):
    return grad + 1


def triple(t):
    return t * 3


def same(t):
    return t


def hooked(t):
    t.register_hook(f)
    return t * 3


def scale_in_place(t):
    t *= 5
    return 1


class Triple(nn.Cell):
    def construct(self, t):
        return t * 3


class HooksItsInput(nn.Cell):
    def construct(self, t):
        t.register_hook(f)
        return t * 3


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.on = True
        self.off = False
        self.triple = Triple()
        self.identity = nn.Identity()
        self.dropout = nn.Dropout(p=0.0)
        self.block = nn.SequentialCell([nn.Identity(), nn.ReLU()])
        self.layers = nn.CellList([HooksItsInput()])
        self.todo = [1]
        self.weight = ms.Parameter(ms.Tensor([2.0]), name="weight")

    def method(self, grad):
        return grad * 10

    def construct(self, x):
"""


def source_of(body):
    return TEMPLATE + textwrap.indent(textwrap.dedent(body).strip("\n"), " " * 8) + "\n"


def gradient(module, mode):
    """d(out)/dx at 1, or the name of the exception."""
    ms.set_context(mode=mode)
    network = module.Net().set_train()
    try:
        return ms.grad(network)(ms.Tensor([1.0])).asnumpy().item()
    except Exception as error:
        return type(error).__name__
