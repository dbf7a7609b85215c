"""What several transforms ask about the layers of a tree."""

from __future__ import annotations

import copy
import importlib
import inspect
from collections import Counter
from typing import Any

from irtool import Layer, SymbolTree
from irtool._errors import EditError

_HOOKS = (
    *("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks"),
    *("_forward_hook", "_forward_pre_hook", "_backward_hook", "_backward_pre_hook"),
)


def is_torch(layer: Any) -> bool:
    return "_modules" in vars(layer)


def parts_for(tree: SymbolTree) -> Any:
    """The module of `irtool.portable` for the tree's framework."""
    package = "torch" if is_torch(tree.get_origin_network()) else "mindspore"
    return importlib.import_module(f"irtool.portable.for_{package}")


def entry_of(layer: Any) -> str:
    return "forward" if is_torch(layer) else "construct"


def children_of(layer: Any) -> dict[str, Any]:
    children: dict[str, Any] = dict((layer._modules if is_torch(layer) else layer._cells).items())
    return children


def parameters_of(layer: Any) -> dict[str, Any]:
    table = layer._parameters if is_torch(layer) else layer._params
    return {name: each for name, each in table.items() if each is not None}


def has_hooks(layer: Any) -> bool:
    return entry_of(layer) in vars(layer) or any(vars(layer).get(name) for name in _HOOKS)


def runs_code_of(layer: Any, *classes: Any) -> bool:
    """Whether it is an instance of one of the classes, and overrides none of its computing."""
    names = (entry_of(layer), "_conv_forward", "__call__")
    return any(
        isinstance(layer, cls)
        and all(getattr(type(layer), name, None) is getattr(cls, name, None) for name in names)
        for cls in classes
    )


def takes_one_argument(layer: Any) -> bool:
    return len(inspect.signature(getattr(layer, entry_of(layer))).parameters) == 1


def targeted(tree: SymbolTree, target: Any) -> list[Layer]:
    layers = tree.layers(target)
    if target is not None and not layers:
        paths = [each.path for each in tree.layers()]
        raise EditError(f"no layer matches {target!r}; the paths are like {', '.join(paths[-4:])}")
    return layers


def tied_paths(tree: SymbolTree) -> set[str]:
    """Those of the layers whose weight some other layer has too."""
    layers = tree.layers()
    instances = {id(each.instance): each.instance for each in layers}
    holders = [tree.get_origin_network(), *instances.values()]
    counts = Counter(id(each) for holder in holders for each in parameters_of(holder).values())
    return {
        layer.path
        for layer in layers
        if any(counts[id(each)] > 1 for each in parameters_of(layer.instance).values())
    }


def why_not_convertible(layer: Layer) -> str:
    """Empty if another layer can take its place without anything being lost."""
    if layer.is_shared:
        return "something else holds it too, and would keep the old layer"
    if has_hooks(layer.instance) or "parametrizations" in children_of(layer.instance):
        return "it has hooks, or a weight that is computed"
    if any(
        "Uninitialized" in type(each).__name__ for each in parameters_of(layer.instance).values()
    ):
        return "its parameters are lazy: call the network once first"
    return ""


def values_read(layer: Layer, names: tuple[str, ...]) -> str:
    """Why the layer must stay, if other code reads one of those attributes."""
    read = sorted(layer.reads.intersection(names))
    if read and read[0].startswith(("__class__", "isinstance")):
        return "other code tests its class"
    if read == ["*"]:
        return "other code reads an attribute of it by a computed name"
    return f"other code reads its `{read[0]}`" if read else ""


def class_tests(layer: Layer) -> tuple[str, ...]:
    """The reads that a linear layer of another class would answer otherwise."""
    kept = ("isinstance Linear", "isinstance Dense")
    tests = [each for each in layer.reads if each.startswith("isinstance") and each not in kept]
    classes = type(layer.instance).__mro__
    own = [cls for cls in classes if cls.__module__.split(".")[0] not in ("torch", "mindspore")]
    return ("__class__", *tests, *(name for cls in own[:-1] for name in vars(cls)))


def name_taken(layer: Layer, names: tuple[str, ...]) -> str:
    """Why the layer must stay, if it has one of the attributes that a conversion would set."""
    taken = [name for name in names if hasattr(layer.instance, name)]
    return f"it has a `{taken[0]}` of its own" if taken else ""


def probe_of(layer: Any) -> Any:
    """A copy of a PyTorch layer with random float64 tensors, to see what it computes."""
    import torch

    memo = {id(each): each.new_empty(0) for each in (*layer.parameters(), *layer.buffers())}
    made = copy.deepcopy(layer, memo)
    numbers = torch.Generator().manual_seed(0)
    for old, new in zip(layer.modules(), made.modules()):
        for table in ("_parameters", "_buffers"):
            for name, tensor in vars(old)[table].items():
                if tensor is None or not tensor.is_floating_point():
                    vars(new)[table][name] = None if tensor is None else tensor.cpu().clone()
                    continue
                values = torch.randn(tensor.shape, generator=numbers, dtype=torch.float64)
                values = values.abs() + 0.5 if name == "running_var" else values
                is_parameter = table == "_parameters"
                vars(new)[table][name] = (
                    torch.nn.Parameter(values, False) if is_parameter else values
                )
    return made


def wide_sample(*shape: int) -> Any:
    """Small and large values, so that a clamp or an activation shows."""
    import torch

    values = torch.randn(2, *shape, generator=torch.Generator().manual_seed(1), dtype=torch.float64)
    values[1] *= 1e4
    return values
