"""A `pickle_module` for `torch.load` that builds tensors and dicts, and runs nothing else."""

from __future__ import annotations

import importlib
import pickle
import re
from collections import OrderedDict
from typing import Any

_TENSOR_BUILDERS = re.compile(r"_rebuild_(tensor(_v\d)?|sparse_tensor|qtensor)")
# What stands in for a name of the pickle. A parameter or a subclass is taken as its tensor.
_BUILDERS: dict[str, Any] = {
    "collections.OrderedDict": OrderedDict,
    "torch.Size": tuple,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch._utils._rebuild_parameter_with_state": lambda tensor, *_: tensor,
    "torch._tensor._rebuild_from_type_v2": lambda build, _, arguments, __: build(*arguments),
}


class Unread:
    """Stands for any other object, and drops what it is given."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __call__(self, *arguments: Any) -> Unread:
        return Unread()

    __setstate__ = __setitem__ = append = extend = add = __call__


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        torch = importlib.import_module("torch")
        build = _BUILDERS.get(f"{module}.{name}")
        if module == "torch._utils" and _TENSOR_BUILDERS.fullmatch(name):
            build = getattr(torch._utils, name)
        if (module, name) == ("torch.serialization", "_get_layout"):
            build = torch.serialization._get_layout
        if build is not None:
            # A pickle can set attributes on what it gets, so it gets nothing that is shared.
            return lambda *arguments: build(*arguments)
        found = vars(torch).get(name) if module == "torch" else None
        if isinstance(found, (torch.dtype, torch.qscheme)) or (found and name.endswith("Storage")):
            return found
        return type(name, (Unread,), {})


def load(file: Any, **options: Any) -> Any:
    return Unpickler(file, **options).load()
