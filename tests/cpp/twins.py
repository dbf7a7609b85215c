"""The networks of twins.cpp. irtool reads this file, and nothing runs it."""

from collections import OrderedDict

import torch
from torch import nn
from torch.nn import functional as F


class Loops(nn.Module):
    def __init__(self):
        super().__init__()
        self.down0 = nn.Linear(8, 4)
        self.down1 = nn.Linear(8, 4)
        self.up = nn.ModuleList([nn.Linear(1, 4), nn.Linear(2, 4)])
        self.mixed = nn.ModuleList([nn.Linear(4, 4), nn.Tanh()])

    def forward(self, x):
        skips = []
        for layer in (self.down0, self.down1):
            x = layer(x)
            skips.append(x)
        for i, layer in enumerate(self.up):
            x = layer(torch.cat([x, skips[1 - i]]))
        for layer in self.mixed:
            if isinstance(layer, nn.Linear):
                x = layer(x)
        for _ in range(3):
            x = x * 2
        return x


class Branches(nn.Module):
    def __init__(self, kind=1, gated=False):
        super().__init__()
        self.gate = nn.Sigmoid() if gated else None
        self.act = nn.ReLU() if kind < 2 else nn.GELU()

    def forward(self, x):
        if x.size(0) > 4:
            return x.sum()
        elif x.max().item() > 0:
            x += self.act(x)
        if self.gate is not None:
            x = self.gate(x)
        return x


class Values(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(in_channels=2, out_channels=4, kernel_size=3, stride=1, bias=False)
        self.gru = nn.GRU(2, 2, batch_first=True)

    def forward(self, x):
        y = self.conv(x)
        left, right = y[:, :2], y[..., 0]
        left, state = self.gru(left)
        x = F.softmax(left * right, dim=1) + torch.zeros([1], x.dtype)
        return [x, state.max(0)[0]]


class Crossed(nn.Module):
    def __init__(self):
        super().__init__()
        self.second_ = nn.Linear(1, 2)
        self.step_ = nn.Linear(2, 3)

    def forward(self, x):
        return self.step_(self.second_(x))


class Writes(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = [nn.Linear(1, 2), nn.Linear(2, 3), nn.Linear(3, 4)]

    def forward(self, x):
        for layer in self.layers[:-1]:
            x = layer(x)
        x = x.mul_(2).add_(x.exp())
        total = torch.add(x, x)
        total[...] = total.slice(0, 1).copy_(x)
        policy = self.layers[-1](total)
        return policy, policy.max()


class Gate(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.drop = nn.Dropout(0.25)

    def forward(self, x):
        return self.drop(x * x.sigmoid())


class Stack_Gate(nn.Module):
    def __init__(self, depths):
        super().__init__()
        self.body = nn.Sequential(*[Gate(2 * (i + 1)) for depth in depths for i in range(depth)])
        self.head = Gate(1)

    def forward(self, x):
        return self.head(self.body(x))


def classifier():
    return nn.Sequential(OrderedDict(flat=nn.Flatten(), fc=nn.Linear(4, 2), out=nn.LogSoftmax(1)))
