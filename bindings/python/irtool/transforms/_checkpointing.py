"""`checkpoint_activations`."""

from __future__ import annotations

import ast
import re
from typing import Any

from irtool import Function, Layer, SymbolTree
from irtool.transforms import _layers
from irtool.transforms._result import Result, transforming

_ENOUGH_BLOCKS = 6
# What a second run would not repeat, by the module and name of what is called.
_UNREPEATED = re.compile(r"^(random|secrets|numpy\.random|time)\b|\.(RandomState|Random)\.")
_UNREPEATED_IN_MINDSPORE = re.compile(r"rand|dropout|bernoulli|\.assign", re.IGNORECASE)


def checkpoint_activations(tree: SymbolTree, target: Any = None) -> Result:
    """Has blocks compute their activations again for the backward pass, and not keep them.

    The gradients, dropout's masks and BatchNorm's statistics stay the same.

    Args:
        tree: The network's.
        target: A glob of attribute paths, a class, nodes, or a list of those. Of blocks inside one
            another, the outermost is taken. By default, the blocks that containers hold.
    """
    with transforming(tree, "checkpoint_activations", "block in a container") as result:
        parts, layers = _layers.parts_for(tree), tree.layers()
        chosen = _layers.targeted(tree, target) if target is not None else _blocks(tree, layers)
        obstacles = _obstacles(tree, layers, parts)
        for layer in chosen:
            if any(layer.path.startswith(f"{outer}.") for outer in result.changed):
                continue
            inside = [each for each in layers if f"{each.path}.".startswith(f"{layer.path}.")]
            reasons = [obstacles.get(id(each.instance)) for each in inside]
            if not layer.is_called:
                if not _layers.children_of(layer.instance) or not _is_container(layer.instance):
                    result.left[layer.path] = "nothing calls it as a whole"
            elif _layers.entry_of(layer.instance) in vars(layer.instance):
                result.left[layer.path] = "its function was replaced on the instance"
            elif vars(layer.instance).get("_recompute_cell") is not None:
                result.left[layer.path] = "it is recomputed already"
            elif any(reasons):
                result.left[layer.path] = next(filter(None, reasons))
            else:
                tree.add_setup(layer, parts.recompute_activations)
                result.changed.append(layer.path)
    return result


def _is_container(layer: Any) -> bool:
    return hasattr(type(layer), "__len__") and hasattr(type(layer), "__getitem__")


def _blocks(tree: SymbolTree, layers: list[Layer]) -> list[Layer]:
    """The children of containers that have layers of their own. A few stages are split further."""
    instances = {"": tree.get_origin_network(), **{each.path: each.instance for each in layers}}
    held = [
        each
        for each in layers
        if _is_container(instances[each.path.rpartition(".")[0]])
        and _layers.children_of(each.instance)
    ]
    blocks = [each for each in held if not _is_container(each.instance)] or held
    chosen = _outermost(blocks)
    while len(chosen) < _ENOUGH_BLOCKS:
        inside = [[b for b in blocks if b.path.startswith(f"{each.path}.")] for each in chosen]
        if all(len(each) < 2 for each in inside):
            break
        chosen = [
            b
            for own, some in zip(chosen, inside)
            for b in (_outermost(some) if some[1:] else [own])
        ]
    return chosen


def _outermost(layers: list[Layer]) -> list[Layer]:
    found: list[Layer] = []
    for layer in layers:
        if not found or not layer.path.startswith(f"{found[-1].path}."):
            found.append(layer)
    return found


def _obstacles(tree: SymbolTree, layers: list[Layer], parts: Any) -> dict[int, str]:
    """Why a layer cannot run twice, by its id."""
    found = {}
    for layer in (each.instance for each in layers if not _layers.is_torch(each.instance)):
        is_other = "Dropout" in type(layer).__name__ and not isinstance(layer, parts.nn.Dropout)
        if is_other and type(layer).__module__.startswith("mindspore."):
            found[id(layer)] = f"MindSpore would draw new masks for its `{type(layer).__name__}`"
    for function in tree.functions():
        reason = _draws(function) or _keeps_state(function)
        if reason:
            found[id(function.layer)] = reason
    return found


def _draws(function: Function) -> str:
    for call in (node for node in ast.walk(function.syntax) if isinstance(node, ast.Call)):
        if any(each.arg == "generator" for each in call.keywords):
            return f"a second run would not repeat the call at {function.place(call)}"
        callee = function.value_of(call.func.func if isinstance(call.func, ast.Call) else call.func)
        if callee is None or hasattr(callee, _layers.entry_of(function.layer)):
            continue
        named = callee if hasattr(callee, "__qualname__") else type(callee)
        name = f"{getattr(named, '__module__', '')}.{named.__qualname__}"
        is_mindspores = name.startswith("mindspore.") and _UNREPEATED_IN_MINDSPORE.search(name)
        if is_mindspores or _UNREPEATED.search(name):
            return f"a second run would not repeat the call at {function.place(call)}"
    return ""


def _keeps_state(function: Function) -> str:
    """The second run gets the attributes back, but not what was written into their values."""
    for own in ast.walk(function.syntax):
        if not isinstance(own, ast.Attribute) or function.value_of(own.value) is not function.layer:
            continue
        value = function.value_of(own)
        is_buffer = _layers.is_torch(function.layer) and own.attr in function.layer._buffers
        if not is_buffer and _is_written_into(function, own, value):
            return f"it keeps state in `{own.attr}`, at {function.place(own)}"
    return ""


def _is_written_into(function: Function, own: ast.Attribute, value: Any) -> bool:
    if isinstance(own.ctx, ast.Store):
        is_updated = isinstance(function.parent(own), ast.AugAssign)
        is_private = own.attr.startswith("_") and not _layers.is_torch(function.layer)
        return is_private or (
            hasattr(value, "requires_grad") and (is_updated or not _layers.is_torch(function.layer))
        )
    part: Any = own
    while getattr(outer := function.parent(part), "value", None) is part:
        if not isinstance(outer, (ast.Attribute, ast.Subscript)):
            break
        name = getattr(outer, "attr", "")
        if isinstance(outer.ctx, ast.Store) or (name.endswith("_") and not name.endswith("__")):
            return True
        part = outer
    return False
