"""The attributes of a layer's copy: they lead to the new layers, and share no settings."""

from __future__ import annotations

import copy
import functools
import re
import time
import weakref
from collections import deque
from collections.abc import Callable
from types import CellType, FunctionType, MethodType
from typing import Any

from irtool._editing.functions import (
    closure_of,
    codes_in,
    contents,
    redecorated,
    undecorated,
    with_closure,
)
from irtool._editing.holders import CONTAINERS, fields_of, unproxied
from irtool._editing.live import LiveObjects
from irtool._errors import EditError

_CODE = (MethodType, functools.partial, FunctionType)
_SETTINGS = re.compile(
    "conf|cfg|args|arguments|opt(s|ions)?$|params|setting|namespace", re.IGNORECASE
)


def _shallow_copy(value: Any) -> Any:
    """`copy.copy` looks for methods, and a dict whose keys are attributes may raise then."""
    kind = type(value)
    if kind.__base__ is not dict or kind.__module__ == "collections":
        return copy.copy(value)
    made: Any = dict.__new__(kind)
    dict.update(made, dict.items(value))
    if kind.__dictoffset__:
        object.__setattr__(made, "__dict__", made if vars(value) is value else dict(vars(value)))
    return made


class Carrier:
    def __init__(
        self, live: LiveObjects, new_layer: Callable[[Any], Any], is_edited: Callable[[Any], bool]
    ) -> None:
        self._live = live
        self._holders = live.holders
        self._new_layer = new_layer
        self._is_edited = is_edited
        self.constants: set[type] = set()  # The types of attribute that are shared as they are.
        self._copies: dict[int, tuple[Any, Any]] = {}  # With the original, so that its id holds.

    def carry(self, value: Any) -> Any:
        """What two layers shared, their copies share too."""
        kind = type(value)
        if kind in self.constants:
            return value
        if kind is weakref.ref or kind in weakref.ProxyTypes:
            return self._weak(value)
        if isinstance(value, self._live.framework.base):
            return self._new_layer(value)
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if isinstance(value, _CODE):
            self._note(value, value)  # For one that holds itself.
            return self._note(value, self._code(value))
        if not isinstance(value, CONTAINERS) and not self._holders.is_record(value):
            self.constants.add(kind)
            return value
        if isinstance(value, (tuple, frozenset, set)):
            items = list(map(self.carry, value))
            is_same = all(new is old for new, old in zip(items, value))
            is_kept = is_same and not isinstance(value, set)
            return self._note(value, value if is_kept else getattr(value, "_make", kind)(items))
        return self._mutable(value) if self._is_copied(value) else value

    def _note(self, value: Any, made: Any) -> Any:
        self._copies[id(value)] = value, made
        return made

    def _weak(self, value: Any) -> Any:
        is_proxy = type(value) is not weakref.ref
        layer = unproxied(value) if is_proxy else value()
        if not isinstance(layer, self._live.framework.base):
            return value
        return (weakref.proxy if is_proxy else weakref.ref)(self._new_layer(layer))

    def _is_copied(self, value: Any) -> bool:
        """Settings are. Other objects may be told by their identity, or own a file."""
        kind: Any = type(value)
        if isinstance(value, CONTAINERS) or self._holders.leads_to_layer(value):
            return True
        is_settings = bool(_SETTINGS.search(kind.__name__) or kind.__eq__ is not object.__eq__)
        return (is_settings or id(value) in self._named_settings) and not hasattr(kind, "__del__")

    @functools.cached_property
    def _named_settings(self) -> set[int]:
        states = map(vars, self._live.framework.layers(self._live.root))
        return {id(v) for state in states for name, v in state.items() if _SETTINGS.search(name)}

    def _mutable(self, value: Any) -> Any:
        try:
            made = self._note(value, _shallow_copy(value))
        except Exception as error:
            if not self._holders.leads_to_layer(value):
                return self._note(value, value)
            name = type(value).__name__
            raise EditError(f"a `{name}` holds a layer, and cannot be copied: {error}") from error
        if made is value:  # Such as a member of an enumeration.
            return made
        if isinstance(value, dict):
            for key, item in list(dict.items(value)):
                dict.__setitem__(made, key, self.carry(item))
            if any(isinstance(key, self._live.framework.base) for key in dict.keys(value)):
                for key in list(value):
                    made[self.carry(key)] = made.pop(key)
        elif isinstance(value, (list, deque)) and not self.constants.issuperset(map(type, value)):
            for index, item in enumerate(value):
                made[index] = self.carry(item)
        for name, field in fields_of(value).items() if self._holders.is_record(value) else ():
            object.__setattr__(made, name, self.carry(field))
        return made

    @functools.cached_property
    def _attributes(self) -> set[int]:
        layers = self._live.framework.layers(self._live.root)
        return {id(value) for layer in layers for value in vars(layer).values()}

    def _captured(self, value: Any) -> Any:
        """What code holds. A list that a hook writes to for its caller stays the very same one."""
        is_the_networks = (
            isinstance(value, (self._live.framework.base, *_CODE))
            or id(value) in self._attributes
            or self._holders.leads_to_layer(value)
        )
        return self.carry(value) if is_the_networks else value

    def _code(self, value: Any) -> Any:
        if isinstance(value, MethodType):
            return self._method(value)
        if isinstance(value, functools.partial):
            keywords = {name: self._captured(each) for name, each in value.keywords.items()}
            made = functools.partial(
                self._captured(value.func), *map(self._captured, value.args), **keywords
            )
            vars(made).update(vars(value))
            return made
        self._require_no_global_layer(value)
        parts = self._holders.parts(value)
        if all(self._captured(each) is each for each in parts):
            return value
        cells = closure_of(value)
        for name, cell in cells.items():
            if (new := self._captured(contents(cell))) is not contents(cell):
                cells[name] = CellType(new)
        if "__wrapped_by_jit__" in vars(value) and "hash_obj" in cells:
            cells["hash_obj"] = CellType(time.time_ns())  # MindSpore's key to its compiled graph.
        function = with_closure(value, value.__code__, cells)
        function.__defaults__ = value.__defaults__ and tuple(
            map(self._captured, value.__defaults__)
        )
        function.__kwdefaults__ = {
            name: self._captured(each) for name, each in (value.__kwdefaults__ or {}).items()
        }
        if "__wrapped__" in vars(value):  # MindSpore compiles that one.
            vars(function)["__wrapped__"] = self._captured(vars(value)["__wrapped__"])
        return function

    def _method(self, method: MethodType) -> Any:
        old_owner, function = method.__self__, method.__func__
        owner = self._captured(old_owner)
        name = getattr(function, "__name__", "")
        if getattr(type(old_owner), name, None) is function and hasattr(type(owner), name):
            return MethodType(getattr(type(owner), name), owner)
        old = undecorated(method)
        new = getattr(type(owner), "_irtool_functions", {}).get(old)
        return MethodType(redecorated(function, old, new) if new else function, owner)

    def _require_no_global_layer(self, function: FunctionType) -> None:
        for name in (name for code in codes_in(function.__code__) for name in code.co_names):
            layer = function.__globals__.get(name)
            if isinstance(layer, self._live.framework.base) and self._is_edited(layer):
                raise EditError(
                    f"`{function.__qualname__}` reaches the network through the global `{name}`, "
                    "so in a new network it would run the layers without their edits"
                )
