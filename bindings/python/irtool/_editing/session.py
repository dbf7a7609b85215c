"""What all the trees and nodes of one network share, and how script values reach the core."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from irtool import _core, portable
from irtool._editing.constructors import constructor_arguments, dotted_name, literal
from irtool._editing.live import LiveObjects
from irtool._errors import ArgumentTypeError, translated
from irtool._frameworks import framework_of
from irtool._frameworks.ties import GivenNetworks
from irtool._values import ScopedValue, ValueType


class Session:
    def __init__(self, core: _core.Session, live: LiveObjects | None) -> None:
        self.core = core
        self.live = live
        self.nodes: dict[tuple[int, tuple[int, ...]], Any] = {}
        self.written: dict[str, bytes] = {}  # What `save` last put in each file.
        # The tensors in the network, and the names of the original's: MindSpore renames those of a
        # layer that a script puts inside a new one.
        names = live.framework.own_names(live.root) if live else []
        self._placed = {id(tensor): (tensor, name) for tensor, name in names}
        self._undo: list[Callable[[], object]] = []
        self._depth = 0
        self.output_names: set[str] = set()
        self.given = GivenNetworks()
        self.before_edit: list[Callable[[], object]] = []  # Each runs once.

    @contextmanager
    def edit(self, near: Any = None, must_hold: bool = True) -> Iterator[_core.Session]:
        """Whatever is done inside is all kept, or all undone.

        New layers go beside the layer `near`. With `must_hold`, an edit that some calls would miss
        is an error.
        """
        if self.live:
            self.live.editing_near = near
        with self.together(), translated():
            yield self.core
            if must_hold:
                self.core.require_effective()

    @contextmanager
    def together(self) -> Iterator[None]:
        while self.before_edit:
            self.before_edit.pop()()
        if not self._depth:
            self.given.follow()
        mark, placed = len(self._undo), len(self._placed)
        with translated():
            self.core.begin()
        self._depth += 1
        try:
            yield
        except BaseException:
            self.core.end(False)
            while len(self._undo) > mark:
                self._undo.pop()()
            while len(self._placed) > placed:
                self._placed.popitem()
            raise
        finally:
            self._depth -= 1
        self.core.end(True)
        if not self._depth:
            self._undo.clear()

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undo.append(action)

    def object_of(self, key: int) -> Any:
        return self.live.objects[key] if self.live else None

    def _key(self, value: Any) -> int:
        return self.live.key(value) if self.live else 0

    def supply(self, value: Any) -> _core.Supplied:
        """A layer, an operator, a function, or source text for one."""
        if isinstance(value, str):
            return text_of(value.strip())
        framework = None if isinstance(value, type) else framework_of(value)
        if framework is None:
            if not callable(value):
                raise ArgumentTypeError(
                    f"a {type(value).__name__} is no layer, function or source text"
                )
            return self._refer(value)
        if self.live and framework.package != self.live.framework.package:
            raise ArgumentTypeError(f"a {framework.package} layer cannot go into this network")
        arguments = constructor_arguments(value, framework)
        if isinstance(value, framework.base) and id(value) in self._placed:
            arguments = self._placed[id(value)][1]  # Source builds it once, for all its places.
        elif isinstance(value, framework.base):
            for tensor in framework.tensors(value).values():
                # A second constructor call would untie the weights.
                if id(tensor) in self._placed:
                    arguments = None
                    framework.rename(tensor, self._placed[id(tensor)][1])
                self._placed.setdefault(id(tensor), (tensor, None))
            self._placed[id(value)] = value, arguments
        cls = type(value)
        dotted, home = dotted_name(cls), _home_of(cls)
        return _core.Supplied("", self._key(value), dotted, arguments, cls.__name__, True, home)

    def supply_portable(self, name: str, arguments: str | None = None) -> _core.Supplied:
        """A function of `irtool.portable`, or with `arguments` a new layer of a class there."""
        module = f"{portable.__name__}.for_{self.core.package()}"
        home = portable_file(self.core)
        definition = getattr(importlib.import_module(module), name) if self.live else None
        key = self._key(definition) if arguments is None else 0
        return _core.Supplied(
            "", key, f"{module}.{name}", arguments, name, arguments is not None, home
        )

    def _refer(self, value: Any) -> _core.Supplied:
        dotted = dotted_name(value)
        name = re.sub(r"\W", "", getattr(value, "__name__", "")) or "function"
        if self.live is None and not dotted:
            raise ArgumentTypeError(f"`{name}` cannot be imported: give it as source text")
        stem = "function" if name == "lambda" else name
        return _core.Supplied("", self._key(value), dotted, None, stem, False, _home_of(value))

    def supply_value(self, value: ScopedValue) -> _core.Supplied:
        """An argument."""
        text = _spell(value)
        if text is not None:
            return text_of(text)
        plain = _unwrap(value)
        if dotted_name(plain) if not hasattr(plain, "shape") else False:
            return self._refer(plain)
        return _core.Supplied(
            "", self._key(plain), "", None, f"arg_{type(plain).__name__}", True, ""
        )

    def supply_setting(self, value: Any) -> _core.Supplied:
        return _core.Supplied(literal(value) or "", self._key(value), "", None, "", False, "")


def portable_file(core: _core.Session) -> str:
    return os.path.join(portable.__path__[0], f"for_{core.package()}.py")


def _home_of(definition: Any) -> str:
    """The file of a definition that saved source could not import."""
    module = str(getattr(definition, "__module__", ""))
    is_copied = module == "__main__" or module.startswith(portable.__name__)
    path = getattr(sys.modules.get(module), "__file__", None) if is_copied else None
    return os.path.abspath(path) if path and os.path.isfile(path) else ""


def text_of(text: str) -> _core.Supplied:
    return _core.Supplied(text, 0, "", None, "", False, "")


def _unwrap(value: ScopedValue) -> Any:
    if value.type is ValueType.DictValue:
        return {_unwrap(key): _unwrap(item) for key, item in value.value.items()}
    if value.type in (ValueType.TupleValue, ValueType.ListValue):
        return type(value.value)(map(_unwrap, value.value))
    return value.value


def _spell(value: ScopedValue) -> str | None:
    if value.type in (ValueType.NamingValue, ValueType.UnsupportedValue):
        return str(value)
    if value.type in (ValueType.TupleValue, ValueType.ListValue):
        items = [_spell(item) for item in value.value]
        if None in items:
            return None
        text = ", ".join(map(str, items))
        return (
            f"[{text}]"
            if value.type is ValueType.ListValue
            else f"({text}{',' * (len(items) == 1)})"
        )
    return literal(_unwrap(value))
