"""`Layer`: one place in a network that holds a layer, and what edits to it must know."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any


@dataclass(frozen=True)
class Layer:
    """A layer of a network, as it was when `SymbolTree.layers` listed it.

    Attributes:
        path: Its attributes and keys, such as `"layer3.1.conv2"`.
        instance: The live layer; None in a tree from `load`. Do not change it.
        is_wrapped: `wrap` or `bypass` has given it a subclass in this place.
        is_shared: Another attribute, a plain list or a function holds it too.
        is_called: Some code calls it.
        reads: What other code takes from it, such as `"weight"`, or `"weight.dtype"` if it looks
            only at that. A test of its class is `"isinstance Linear"`, one of its exact type is
            `"__class__"`, indexing or iterating is `"[]"`, and a name that is computed is `"*"`.
    """

    path: str
    instance: Any
    is_wrapped: bool
    is_shared: bool
    is_called: bool
    reads: frozenset[str]


def matches(path: str, glob: str) -> bool:
    """`*` also matches dots, and `*.fc` also matches `fc`."""
    return fnmatchcase(path, glob) or (glob.startswith("*.") and fnmatchcase(path, glob[2:]))


def path_of(layer: Layer | str) -> str:
    return layer if isinstance(layer, str) else layer.path


def paths_of(layers: Layer | str | Sequence[Layer | str]) -> list[str]:
    return [path_of(layers)] if isinstance(layers, (Layer, str)) else list(map(path_of, layers))
