"""The classes of `format_1.pickle`, in which `act` and the first child of `body` were edited."""

from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()
        self.body = nn.Sequential(nn.Identity(), nn.Tanh())

    def forward(self, x):
        return self.body(self.act(x))
