"""A network's graph with what only live objects know, and its pictures."""

from __future__ import annotations

import inspect
import json
import math
import os
import warnings
from typing import Any

from irtool import _core
from irtool._errors import OptionError, require, translated
from irtool._live import LiveObjects, is_installed

_EVERY_LEVEL = 2**31 - 1


def _count_parameters(layer: Any, live: LiveObjects) -> int:
    """A tied tensor counts once. -1 if a lazy layer has not made its own yet."""
    tensors = {id(each): each for each in live.framework.parameters(layer)}.values()
    if any("Uninitialized" in type(each).__name__ for each in tensors):
        return -1
    return sum(math.prod(each.shape) for each in tensors)


def live_graph(core: _core.Session, live: LiveObjects, scope: int, as_built: bool) -> Any:
    """With the fields of `ir/network/graph.h`.

    Unless `as_built`, the root's own settings leave both arms of their branches in the graph.
    """
    graph = json.loads(core.trace(scope, not as_built))
    graph["parameters"] = _count_parameters(live.objects[scope], live)
    for vertex in graph["vertices"]:
        if vertex["object"]:
            vertex["parameters"] = _count_parameters(live.objects[vertex["object"]], live)
    return graph


def _levels(depth: int | str | None) -> int | None:
    require("depth", depth, int, str, type(None))
    if depth == "all":
        return _EVERY_LEVEL
    if isinstance(depth, str) or (depth or 0) < 0:
        raise OptionError(f'depth must be a number of levels or "all", not {depth!r}')
    return depth and min(depth, _EVERY_LEVEL)


def _is_library_class(cls: type) -> bool:
    module = inspect.getmodule(cls)
    return is_installed(getattr(module, "__file__", None) or "")


def draw(
    core: _core.Session, live: LiveObjects | None, scope: int, kind: str, depth: int | str | None
) -> bytes:
    """`kind` is a file's ending, without the dot."""
    levels = _levels(depth)
    with translated():
        if live is None:
            packed = core.trace(scope, scope == core.root() and core.has_default_settings())
        else:
            as_built = _is_library_class(type(live.objects[scope]))
            packed = json.dumps(live_graph(core, live, scope, as_built))
        contents, notes = _core.draw(packed, kind, levels)
    for note in notes:
        warnings.warn(note, stacklevel=4)
    return contents


def kind_of(path: str | os.PathLike[str]) -> str:
    require("path", path, str, os.PathLike)
    with translated():
        return _core.format_of_file(os.fsencode(path))
