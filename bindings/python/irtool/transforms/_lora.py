"""`add_lora` and `merge_lora`."""

from __future__ import annotations

from typing import Any

from irtool import SymbolTree
from irtool._errors import OptionError, require
from irtool.transforms import _layers
from irtool.transforms._linear import LinearLayers
from irtool.transforms._result import Result, transforming


def add_lora(
    tree: SymbolTree,
    target: Any = None,
    rank: int = 8,
    *,
    alpha: float | None = None,
    dropout: float = 0.0,
) -> Result:
    """Gives linear layers low-rank adapters, and freezes all else in the new network.

    The adapters are `lora_A` and `lora_B`, beside each `weight`. They start by adding nothing.

    Args:
        tree: The network's.
        target: A glob of attribute paths, a class, nodes, or a list of those. By default, all.
        rank: Of each adapter.
        alpha: An adapter's result is multiplied by `alpha / rank`. By default, by 1.
        dropout: The probability for an adapter's input.
    """
    require("rank", rank, int)
    require("alpha", alpha, int, float, type(None))
    require("dropout", dropout, int, float)
    if rank < 1 or not 0 <= dropout < 1:
        raise OptionError("rank must be 1 or more, and dropout from 0 to below 1")
    settings: dict[str, Any] = {"rank": rank, "alpha": rank if alpha is None else alpha}
    settings.update({"dropout": float(dropout)} if dropout else {})
    with transforming(tree, "add_lora", "linear layer") as result:
        parts, linear = _layers.parts_for(tree), LinearLayers()
        for layer in _layers.targeted(tree, target):
            layout = linear.layout_of(layer.instance)
            if layout is None:
                if _has_adapter(layer.instance):
                    result.left[layer.path] = "it has an adapter already"
                elif target is not None:
                    result.left[layer.path] = "it is no linear layer"
                continue
            reason = _layers.why_not_convertible(layer)
            reads = ("weight", *_layers.class_tests(layer))
            reason = reason or _layers.values_read(layer, reads)
            reason = reason or _layers.name_taken(layer, ("lora_A", "lora_B", "is_transposed"))
            if reason or not layer.is_called:
                result.left[layer.path] = reason or "nothing calls it"
                continue
            tree.convert_layer(layer, parts.add_adapter, **settings, **layout)
            result.changed.append(layer.path)
        if result:
            tree.add_setup("", parts.train_only_adapters)
    return result


def merge_lora(tree: SymbolTree) -> Result:
    """Adds each adapter into a copy of its layer's weight, and removes it.

    A network from the tree's `get_network()` shares the adapters, so their training counts.
    """
    with transforming(tree, "merge_lora", "adapter") as result:
        parts, tied = _layers.parts_for(tree), _layers.tied_paths(tree)
        for layer in (each for each in tree.layers() if _has_adapter(each.instance)):
            reason = _layers.why_not_convertible(layer)
            if reason or layer.path in tied:
                result.left[layer.path] = reason or "its weight is tied to another layer's"
                continue
            tree.convert_layer(layer, parts.merge_adapter)
            result.changed.append(layer.path)
        if not result.left:
            tree.remove_setup("", parts.train_only_adapters)
    return result


def _has_adapter(layer: Any) -> bool:
    """Its class may be the copy in saved source."""
    return "plain_class" in vars(layer) and "lora_A" in _layers.parameters_of(layer)
