"""`quantise_weights`."""

from __future__ import annotations

from typing import Any

from irtool import SymbolTree
from irtool._errors import OptionError, require
from irtool.transforms import _layers
from irtool.transforms._linear import LinearLayers
from irtool.transforms._result import Result, transforming


def quantise_weights(tree: SymbolTree, target: Any = None, *, group_size: int = 0) -> Result:
    """Stores the weights of linear layers as int8, for inference.

    Args:
        tree: The network's.
        target: A glob of attribute paths, a class, nodes, or a list of those. By default, all.
        group_size: A multiple of 32 gives each output a scale for that many inputs. With 0, it has
            one for them all.
    """
    require("group_size", group_size, int)
    if group_size < 0 or group_size % 32:
        raise OptionError(f"group_size is 0 or a multiple of 32, not {group_size}")
    settings = {"group_size": group_size} if group_size else {}
    with transforming(tree, "quantise_weights", "linear layer") as result:
        parts, linear, tied = _layers.parts_for(tree), LinearLayers(), _layers.tied_paths(tree)
        for layer in _layers.targeted(tree, target):
            layout = linear.layout_of(layer.instance)
            if layout is None:
                if "lora_A" in _layers.parameters_of(layer.instance):
                    result.left[layer.path] = "it has an adapter: merge that first"
                elif target is not None:
                    result.left[layer.path] = "it is no linear layer"
                continue
            # In PyTorch, `weight` still gives the floats.
            lost = [name for name in layer.reads if name.startswith("weight")]
            needed = (
                *_layers.class_tests(layer),
                *(() if _layers.is_torch(layer.instance) else lost),
            )
            reason = _layers.why_not_convertible(layer) or _layers.values_read(layer, needed)
            reason = reason or _layers.name_taken(layer, ("scale", "offset", "group"))
            if layer.path in tied:
                reason = "its weight is tied to another layer's, which keeps the floats"
            if not reason and 0 in layer.instance.weight.shape:
                reason = "its weight is empty"
            if reason:
                result.left[layer.path] = reason
                continue
            tree.convert_layer(layer, parts.to_int8, **settings, **layout)
            result.changed.append(layer.path)
    return result
