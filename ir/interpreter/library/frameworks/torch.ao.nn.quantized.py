import torch
from torch.nn import Module


class FloatFunctional(Module):
    # fmt: off
    def add(self, x, y): return x + y
    def mul(self, x, y): return x * y
    def matmul(self, x, y): return x @ y
    def add_relu(self, x, y): return torch.relu(x + y)
    def cat(self, x, dim=0): return torch.cat(x, dim)
    # fmt: on
    add_scalar, mul_scalar = add, mul
