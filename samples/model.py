"""A small attention-pooling network, written for MindSpore 2.0. Both passes have work to do in it.

irtool rewrite samples/model.py
"""

import numpy as np
from mindspore import nn


def clip(grad):
    return grad.clip(-0.1, 0.1)


class AttentionPool(nn.Cell):
    def __init__(self, width=8, classes=3, residual=True):
        super().__init__()
        self.project = nn.Dense(width, width)
        self.head = nn.Dense(width, classes)
        self.residual = residual

    def construct(self, x):
        tokens = self.project(x)
        scores = tokens @ tokens.transpose(0, 2, 1)
        mixed = scores.softmax(-1) @ tokens
        if self.residual:
            mixed = mixed + x
        tokens.register_hook(clip)  # keeps training stable
        pooled = mixed.max(axis=1) + mixed.mean(axis=1)
        return self.head(pooled)


def accuracy(logits, labels):
    # The same spelling on a NumPy array has to stay.
    return np.mean(logits.asnumpy().argmax(axis=1) == labels)
