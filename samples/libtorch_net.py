"""The network of libtorch_net.cpp, in Python."""

import torch
from torch import nn


def conv3x3(inputs, outputs, stride):
    return nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False)


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.conv = conv3x3(inputs, outputs, stride)
        self.norm = nn.BatchNorm2d(outputs)
        self.shortcut = conv3x3(inputs, outputs, stride) if stride != 1 else None

    def forward(self, x):
        skipped = x if self.shortcut is None else self.shortcut(x)
        return torch.relu(self.norm(self.conv(x)) + skipped)


class Net(nn.Module):
    def __init__(self, classes=10):
        super().__init__()
        self.stem = nn.Sequential(conv3x3(3, 16, 1), nn.ReLU())
        self.blocks = nn.ModuleList()
        width = 16
        for stride in (1, 2, 2):
            self.blocks.append(Block(width, width * stride, stride))
            width *= stride
        self.drop = nn.Dropout(0.1)
        self.head = nn.Linear(64, classes)

    def forward(self, x):
        x = self.stem(x)
        for block in self.blocks:
            x = block(x)
        x = x.mean([2, 3])
        if self.training:
            x = self.drop(x)
        return self.head(x)
