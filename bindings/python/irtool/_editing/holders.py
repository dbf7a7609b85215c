"""Objects that are no layers, and may hold some: containers, closures and the user's records."""

from __future__ import annotations

import argparse
import functools
import inspect
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from irtool._editing.functions import closure_of, contents, defaults_of

CONTAINERS = (dict, list, set, frozenset, tuple, deque)
_CONSTANTS = frozenset((type(None), bool, int, float, str, bytes))


def fields_of(value: Any) -> dict[str, Any]:
    """An object's own attributes, those in slots too. None of its code is run."""
    fields = dict(object.__getattribute__(value, "__dict__")) if type(value).__dictoffset__ else {}
    for cls in type(value).__mro__:
        for name, member in vars(cls).items() if "__slots__" in vars(cls) else ():
            if inspect.ismemberdescriptor(member) and hasattr(value, name):
                fields[name] = member.__get__(value)
    return fields


def unproxied(value: Any) -> Any:
    """What a weak proxy stands for. It passes for that even with `isinstance`."""
    return value.__dir__.__self__ if type(value) in weakref.ProxyTypes else value


class Holders:
    def __init__(self, layer_class: type, is_users: Callable[[type], bool]) -> None:
        self._layer_class = layer_class
        self._is_users = functools.cache(is_users)

    def is_record(self, value: Any) -> bool:
        """Whether its attributes are the model's business, and not some library's."""
        if isinstance(value, (type, self._layer_class)):
            return False
        kind: type = type(value)
        return kind in (SimpleNamespace, argparse.Namespace) or self._is_users(kind)

    def parts(self, value: Any) -> list[Any]:
        if isinstance(value, functools.partial):
            return [value.func, *value.args, *value.keywords.values()]
        if isinstance(value, FunctionType):
            return [*map(contents, closure_of(value).values()), *defaults_of(value)]
        if isinstance(value, MethodType):
            return [value.__self__]
        if isinstance(value, weakref.ref):
            return [value()]
        items: list[Any] = []
        if isinstance(value, CONTAINERS):
            items = (
                [*dict.keys(value), *dict.values(value)] if isinstance(value, dict) else [*value]
            )
        if self.is_record(value):
            items += fields_of(value).values()
            # A registry often keeps its table in its class.
            items += [each for each in vars(type(value)).values() if isinstance(each, dict)]
        return items

    def inside(self, value: Any, enters_code: bool) -> Iterator[Any]:
        """All that it holds, at any depth but not inside a layer."""
        seen, pending = {id(value)}, self.parts(value)[::-1]
        while pending:
            part = pending.pop()
            if type(part) in _CONSTANTS or id(part) in seen:
                continue
            seen.add(id(part))
            yield part
            if enters_code or not isinstance(part, (FunctionType, MethodType)):
                pending += self.parts(part)[::-1]

    def held(self, value: Any) -> list[Any]:
        """The layers, functions and methods in it."""
        wanted = (self._layer_class, FunctionType, MethodType)
        return [each for each in self.inside(value, False) if isinstance(each, wanted)]

    def leads_to_layer(self, value: Any) -> bool:
        return any(isinstance(each, self._layer_class) for each in self.inside(value, True))
