"""Folds each BatchNorm into the convolution before it, for inference."""

import torch
from irtool import Node, PatternEngine, Replacement, SymbolTree
from resnet import ResNet
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Fold(Replacement):
    def build(self, pattern, is_chain_pattern, matched):
        conv, norm = matched.values()
        folded = fuse_conv_bn_eval(conv.get_instance(), norm.get_instance())
        return [Node.create_call_cell(folded, norm.get_targets(), conv.get_args(), name="folded")]


network = ResNet()
network(torch.randn(16, 3, 32, 32))  # gives the BatchNorms some statistics
network.eval()

tree = SymbolTree.create(network)
before = len(tree.find(nn.BatchNorm2d))
PatternEngine([nn.Conv2d, nn.BatchNorm2d], Fold()).apply(tree)
print(f"BatchNorm calls: {before} before, {len(tree.find(nn.BatchNorm2d))} after")

image = torch.randn(1, 3, 32, 32)
print("same outputs:", torch.allclose(tree.get_network()(image), network(image), atol=1e-5))
