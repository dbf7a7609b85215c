"""A network's graph with what only live objects know, and its pictures."""

from __future__ import annotations

import inspect
import json
import math
import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from irtool import _core
from irtool._editing.live import LiveObjects, is_installed, original_class
from irtool._errors import OptionError, require, translated
from irtool._frameworks.base import Framework

_EVERY_LEVEL = 2**31 - 1


def _count(tensors: Iterable[Any]) -> int:
    """-1 if a lazy layer has not made its own yet."""
    if any(map(Framework.is_lazy, tensors)):
        return -1
    return sum(math.prod(each.shape) for each in tensors)


def with_parameters(packed: str, live: LiveObjects, scope: int) -> Any:
    """The graph, with the fields of `ir/network/graph/graph.h`. A tied tensor counts once."""
    graph = json.loads(packed)

    def tensors_of(key: int) -> dict[int, Any]:
        return {id(each): each for each in live.framework.parameters(live.objects[key])}

    # A layer that an edit added is only in the graph, so tensors are also passed up through that.
    inside: dict[int, dict[int, Any]] = defaultdict(dict)
    for index, vertex in reversed(list(enumerate(graph["vertices"]))):
        tensors = inside.pop(index, {})
        if vertex["object"]:
            tensors.update(tensors_of(vertex["object"]))
            vertex["parameters"] = _count(tensors.values())
        inside[vertex["parent"]].update(tensors)
    top = next(iter(inside.values()), {})
    graph["parameters"] = _count({**top, **tensors_of(scope)}.values())
    graph["is_live"] = True
    return graph


def _levels(depth: int | str | None) -> int | None:
    require("depth", depth, int, str, type(None))
    if depth == "all":
        return _EVERY_LEVEL
    if isinstance(depth, str) or (depth or 0) < 0:
        raise OptionError(f'depth must be a number of levels or "all", not {depth!r}')
    return depth and min(depth, _EVERY_LEVEL)


def _is_library_class(cls: type) -> bool:
    module = inspect.getmodule(original_class(cls))
    return is_installed(getattr(module, "__file__", None) or "")


def trace(core: _core.Session, live: LiveObjects | None, scope: int, shapes: list[str]) -> str:
    """The packed graph."""
    with translated():
        if live is None:
            is_open = scope == core.root() and core.has_default_settings()
            return core.trace(scope, is_open, False, shapes)
        # The reader of their own network wants both arms of a test of its settings.
        is_own = not _is_library_class(type(live.objects[scope]))
        return json.dumps(with_parameters(core.trace(scope, is_own, False, shapes), live, scope))


def draw(packed: str, kind: str, depth: int | str | None) -> tuple[bytes, list[str]]:
    """The contents and the notes. `kind` is a file's ending, without the dot, or "text"."""
    levels = _levels(depth)
    with translated():
        return _core.draw(packed, kind, levels)


def kind_of(path: str | os.PathLike[str]) -> str:
    require("path", path, str, os.PathLike)
    with translated():
        return _core.format_of_file(os.fsencode(path))
