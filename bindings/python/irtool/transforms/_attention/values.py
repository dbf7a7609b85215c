"""What is known of an attention's scale and mask before it runs."""

from __future__ import annotations

import ast
import operator
from typing import Any

from irtool import Function
from irtool.transforms._attention.spellings import Spellings

_COMPARISONS = {ast.Eq: operator.eq, ast.NotEq: operator.ne}


def is_number(function: Function, spellings: Spellings, node: Any) -> bool:
    """Whether it is surely a Python number, and no tensor."""
    if isinstance(node, ast.BinOp):
        return all(is_number(function, spellings, each) for each in (node.left, node.right))
    if isinstance(node, ast.UnaryOp):
        return is_number(function, spellings, node.operand)
    if isinstance(node, ast.Call):
        is_maths = getattr(function.value_of(node.func), "__module__", "") == "math"
        return is_maths or (getattr(node.func, "attr", "") == "size" and len(node.args) == 1)
    if isinstance(node, ast.Subscript):
        return getattr(node.value, "attr", "") == "shape"
    if spellings.assigned(node) is not node:
        return is_number(function, spellings, spellings.assigned(node))
    return isinstance(spellings.constant(node), (int, float))


def is_causal_mask(function: Function, spellings: Spellings, node: ast.expr) -> bool:
    """Whether it is a corner of one of the layer's tensors that marks just the later positions."""
    mask = _whole(function, spellings, node)
    if mask is None or mask.dim() < 2 or mask.shape[:-2].numel() != 1 or mask.is_meta:
        return False
    return str(mask.dtype) == "torch.bool" and bool(mask.equal(mask.new_ones(mask.shape).triu(1)))


def _whole(function: Function, spellings: Spellings, node: Any) -> Any:
    """Its value if no slice cut its last two dimensions short."""
    node = spellings.assigned(node)
    if isinstance(node, ast.Attribute):
        value = function.value_of(node)
        return value if hasattr(value, "triu") and not value.requires_grad else None
    if isinstance(node, ast.Subscript):
        cuts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        is_corner = all(
            (isinstance(each, ast.Slice) and not each.lower and not each.step)
            or getattr(each, "value", None) is ...
            for each in cuts
        )
        return _whole(function, spellings, node.value) if is_corner else None
    inner: Any = None
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "bool":
        inner = _whole(function, spellings, getattr(node.func, "value", None))
        return None if inner is None else inner.bool()
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
        inner = _whole(function, spellings, node.operand)
        return None if inner is None else ~inner
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _COMPARISONS:
        inner, other = (
            _whole(function, spellings, node.left),
            spellings.constant(node.comparators[0]),
        )
        return (
            None
            if inner is None or other is None
            else _COMPARISONS[type(node.ops[0])](inner, other)
        )
    return None
