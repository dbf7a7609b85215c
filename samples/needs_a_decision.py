"""Code that irtool explains and does not change by default.

irtool check samples/needs_a_decision.py
"""

from mindspore import nn


def double(grad):
    return grad * 2


class Standardize(nn.Cell):
    def construct(self, x):
        peak = x.max(1)  # a pair in eager mode, a Tensor in graph mode
        spread = x.std(axis=1, keepdims=True)  # its replacement refuses integers
        return x / spread, peak


class EarlyExit(nn.Cell):
    def construct(self, x):
        y = x * 2
        out = y * 3
        if not self.training:
            return out
        y.register_hook(double)  # moving it would also hook the early exit
        return out
