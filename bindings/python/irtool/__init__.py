"""Edits MindSpore and PyTorch networks, with minimal diffs. It imports no framework by itself."""

from irtool import _core
from irtool._errors import Error
from irtool._function import Function
from irtool._layer import Layer
from irtool._node import Node
from irtool._pattern_engine import PatternEngine, PatternNode, Replacement, VarNode
from irtool._rewrite import rewrite
from irtool._symbol_tree import SymbolTree, TreeNodeHelper
from irtool._values import NodeType, ScopedValue, ValueType
from irtool._verify import verify

# isort: split
from irtool import transforms  # It is built on the names above.

__all__ = [
    "Error",
    "Function",
    "Layer",
    "Node",
    "NodeType",
    "PatternEngine",
    "PatternNode",
    "Replacement",
    "ScopedValue",
    "SymbolTree",
    "TreeNodeHelper",
    "ValueType",
    "VarNode",
    "rewrite",
    "transforms",
    "verify",
]
__version__: str = _core.version
