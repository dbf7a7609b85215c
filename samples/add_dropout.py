"""Adds dropout to one block of a ResNet, and prints the diff. The model is never imported."""

from pathlib import Path

from irtool import SymbolTree

tree = SymbolTree.load(Path(__file__).with_name("resnet.py"), "ResNet")
tree.at("layers.1").wrap("relu", "nn.Dropout(p=0.1)")
print(tree.diff(), end="")
