"""Collects the value after every ReLU. One layer object serves two calls, which hooks would mix."""

import torch
from irtool import SymbolTree
from resnet import ResNet
from torch import nn

features = {}


def tap(name):
    def keep(value):
        features[name] = value
        return value

    return keep


tree = SymbolTree.create(ResNet().eval())
for path in ("layers.0", "layers.2"):
    for node in tree.at(path).find(nn.ReLU):
        tree.wrap(node, tap(f"{path}/{node.get_name()}"))

tree.get_network()(torch.randn(1, 3, 32, 32))
for name, value in features.items():
    print(name, tuple(value.shape))
