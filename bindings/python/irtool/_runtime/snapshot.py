"""Puts a network back as it was, whatever calling it has changed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .adapter import Adapter

_MAX_DEPTH = 3


@contextmanager
def restored(adapter: Adapter, network: Any) -> Iterator[None]:
    """Covers each layer's attributes, the containers among them, and the tensors in those."""
    containers: dict[int, tuple[Any, Any]] = {}
    tensors: dict[int, tuple[Any, Any]] = {}

    def keep(value: Any, depth: int) -> None:
        if adapter.is_tensor(value):
            if id(value) not in tensors:
                tensors[id(value)] = value, adapter.read(value)
                keep(getattr(value, "_backward_hooks", None), 1)
        elif depth and isinstance(value, (dict, list, set, deque, tuple)):
            if not isinstance(value, tuple):
                items = list(value.items() if isinstance(value, dict) else value)
                containers[id(value)] = value, items
            for item in value.values() if isinstance(value, dict) else value:
                keep(item, depth - 1)

    for layer in adapter.layers(network).values():
        keep(vars(layer), _MAX_DEPTH)
    for tensor in adapter.state(network).values():
        keep(tensor, 1)
    try:
        yield
    finally:
        for container, items in containers.values():
            if not _holds(container, items):
                container.clear()
                (container.extend if hasattr(container, "extend") else container.update)(items)
        for tensor, value in tensors.values():
            if not adapter.read(tensor).is_identical(value):
                adapter.write(tensor, value)


def _holds(container: Any, items: list[Any]) -> bool:
    if len(container) != len(items):
        return False
    if isinstance(container, dict):
        return all(a is c and b is d for (a, b), (c, d) in zip(container.items(), items))
    return all(now is before for now, before in zip(container, items))
