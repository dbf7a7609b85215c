"""Puts a network back as it was, whatever calling it has changed."""

from __future__ import annotations

import functools
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Callable

import numpy as np

from .._common import places
from .._common.structure import Deferred, Value, portions
from .._frameworks.base import Framework

_MAX_DEPTH = 5
_IN_MEMORY = 2**22  # Bytes. The tensors of a larger network wait in a file that has no name.


@contextmanager
def restored(framework: Framework, network: Any) -> Iterator[None]:
    """Covers each layer's attributes, and the containers, objects and tensors among them."""
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as file:
        yield from _restored(framework, network, file)


def _stored(value: Value, file: Any) -> Value:
    """A copy at the end of the file."""
    array = value.array
    start, shape, storage = file.tell(), array.shape, array.dtype
    for portion in portions(array):
        file.write(portion.tobytes())
    length = file.tell() - start

    def load() -> Any:
        file.seek(start)
        return np.frombuffer(file.read(length), storage).reshape(shape)

    return Deferred(shape, value.dtype, load)


def _restored(framework: Framework, network: Any, file: Any) -> Iterator[None]:
    containers: dict[int, tuple[Any, Any]] = {}
    tensors: dict[int, tuple[Any, Any]] = {}
    undoing: list[Callable[[], object]] = []

    def keep(value: Any, depth: int) -> None:
        if framework.is_tensor(value):
            if id(value) not in tensors:
                tensors[id(value)] = value, _stored(framework.view(value), file)
                keep(getattr(value, "_backward_hooks", None), 1)
                undoing.append(framework.set_gradient_aside(value))
        elif isinstance(value, framework.base):
            if id(vars(value)) not in containers:
                pending.append(value)
        elif isinstance(value, getattr(framework.module, "Generator", ())):
            generator: Any = value
            undoing.append(functools.partial(generator.set_state, generator.get_state()))
        elif depth and isinstance(value, (dict, list, set, deque, tuple)):
            if not isinstance(value, tuple) and id(value) not in containers:
                items = list(value.items() if isinstance(value, dict) else value)
                containers[id(value)] = value, items
            for item in value.values() if isinstance(value, dict) else value:
                keep(item, depth - 1)
        elif depth and hasattr(value, "__dict__") and _is_users(value.__class__):
            keep(vars(value), depth - 1)

    pending = [network]
    for layer in pending:
        if id(vars(layer)) not in containers:
            keep(vars(layer), _MAX_DEPTH)
    for tensor in framework.state(network).values():
        keep(tensor, 1)
    try:
        yield
    finally:
        for container, items in containers.values():
            if not _holds(container, items):
                container.clear()
                (container.extend if hasattr(container, "extend") else container.update)(items)
        for undo in undoing:
            undo()
        for tensor, value in tensors.values():
            if not framework.view(tensor).is_identical(value):
                framework.write(tensor, value)


@functools.lru_cache(maxsize=256)
def _is_users(cls: type) -> bool:
    path = getattr(sys.modules.get(cls.__module__), "__file__", None)
    is_own = cls.__module__ == "__main__" or cls is SimpleNamespace
    return not issubclass(cls, type) and (is_own or bool(path and places.is_model_code(path)))


def _holds(container: Any, items: list[Any]) -> bool:
    if len(container) != len(items):
        return False
    if isinstance(container, dict):
        return all(a is c and b is d for (a, b), (c, d) in zip(container.items(), items))
    return all(now is before for now, before in zip(container, items))
