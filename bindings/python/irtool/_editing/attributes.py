"""Whether changing an attribute of a layer would change what it computes."""

from __future__ import annotations

import inspect
from types import FunctionType
from typing import Any

from irtool._editing.constructors import constructor_arguments
from irtool._editing.functions import codes_in, undecorated
from irtool._errors import EditError
from irtool._frameworks.base import Framework


def _names_read(layer: Any, framework: Framework) -> set[str]:
    """The names in the methods that a call may run, and in the functions that those name."""
    names: set[str] = set()
    pending: list[tuple[str, dict[str, Any]]] = [("__call__", {}), (framework.entry, {})]
    seen: set[FunctionType] = set()
    for name, outer in pending:
        members = [vars(cls)[name] for cls in type(layer).__mro__ if name in vars(cls)]
        for member in (*members, vars(layer).get(name), outer.get(name)):
            function = undecorated(member.fget if isinstance(member, property) else member, name)
            if name == "__init__" or not isinstance(function, FunctionType) or function in seen:
                continue
            seen.add(function)
            for code in codes_in(function.__code__):
                new = {*code.co_names, *(each for each in code.co_consts if isinstance(each, str))}
                pending += [(each, function.__globals__) for each in new]
                names |= new
    return names


def _is_built_in(layer: Any, key: str, value: Any, framework: Framework) -> bool:
    """MindSpore's own layers pass their arguments on to operators when they are built."""
    if not framework.operator or key not in inspect.signature(type(layer).__init__).parameters:
        return False
    changed = framework.new_shell(type(layer))
    vars(changed).update({**vars(layer), key: value})
    return [constructor_arguments(each, framework) is None for each in (layer, changed)] == [
        False,
        True,
    ]


def require_noticed(layer: Any, key: str, value: Any, framework: Framework, parent: Any) -> None:
    is_read = any(key in _names_read(each, framework) for each in (layer, parent))
    if not is_read or _is_built_in(layer, key, value, framework):
        raise EditError(
            f"`{type(layer).__name__}` uses `{key}` when it is built, so a change would not hold: "
            "`replace` the node with a new layer"
        )
