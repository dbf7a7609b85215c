"""Answers the core's questions about live objects, which it knows only by key."""

from __future__ import annotations

import builtins
import linecache
import os
import sys
import sysconfig
from enum import IntEnum
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from irtool import _graft
from irtool._constructors import likely_arguments, literal
from irtool._errors import EditError
from irtool._frameworks import Framework
from irtool._functions import closure_of, contents, require_current, undecorated

_MISSING = object()


class Role(IntEnum):
    """As in `ir/network/objects.h`."""

    OTHER = 0
    MODULE = 1
    CLASS = 2
    FUNCTION = 3
    METHOD = 4
    OPERATOR = 5
    LAYER = 6
    NETWORK = 7
    SEQUENTIAL = 8
    COLLECTION = 9
    LIST = 10


class Description(NamedTuple):
    role: Role
    name: str = ""
    container: bool = False
    keyed: bool = False
    in_place: bool = False
    has_state: bool = False
    function: int = 0
    self: int = 0
    path: bytes = b""
    line: int = 0


def qualified(definition: Any) -> str:
    return f"{getattr(definition, '__module__', '')}.{getattr(definition, '__name__', '')}"


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python itself or to an installed package."""
    parts = os.path.realpath(path).split(os.sep)
    in_library = path.startswith(sysconfig.get_path("stdlib") + os.sep)
    return in_library or "site-packages" in parts or "dist-packages" in parts


def _is_plain(value: Any, depth: int = 4) -> bool:
    """Whether it is made of constants alone, so that its `repr` is quick and runs nothing."""
    if type(value) in (tuple, list, dict):
        items = value.items() if type(value) is dict else value
        return depth > 0 and len(value) < 1024 and all(_is_plain(item, depth - 1) for item in items)
    return value is None or type(value) in (bool, int, float, str)


class LiveObjects:
    def __init__(
        self, framework: Framework, root: Any, texts: dict[str, str] | None = None
    ) -> None:
        """`texts` has the source of the files that were imported other than they are on disk."""
        self._texts = texts or {}
        self.framework = framework
        self.root = root
        self.objects: list[Any] = [None]
        self.evaluated: set[int] = set()  # The keys of what was built from source text.
        self._keys: dict[object, int] = {}
        self._names: dict[int, str] = {}  # The name under which each function was found.
        self._composite_methods: set[int] = set()
        classes = {type(layer) for layer in framework.layers(root)}
        modules = {base.__module__ for cls in classes for base in cls.__mro__}
        self._packages = {module.partition(".")[0] for module in modules} - {framework.package}

    def key(self, value: Any) -> int:
        is_method = isinstance(value, MethodType)
        identity = (id(value.__self__), id(value.__func__)) if is_method else id(value)
        if identity not in self._keys:
            self._keys[identity] = len(self.objects)
            self.objects.append(value)
        return self._keys[identity]

    def function(self, key: int) -> Any:
        """The function of that key, without its decorators."""
        return undecorated(self.objects[key], self._names.get(key, ""))

    def describe(self, key: int) -> Description:
        value = self.objects[key]
        if isinstance(value, self.framework.base):
            return self._describe_layer(value)
        if isinstance(value, self.framework.operator):
            return Description(Role.OPERATOR, qualified(type(value)))
        if isinstance(value, ModuleType):
            return Description(Role.MODULE, value.__name__)
        if isinstance(value, type):
            return Description(Role.CLASS, qualified(value))
        if isinstance(value, (list, tuple, dict)) and self._holds_layers(value):
            return Description(Role.LIST, container=True, keyed=isinstance(value, dict))
        if not callable(value):
            return Description(Role.OTHER, qualified(type(value)))
        function = self.function(key)
        if isinstance(value, MethodType):
            self._note_composite(value.__self__, function)
            owner = self.key(value.__self__)
            return Description(
                Role.METHOD, qualified(function), function=self.key(function), self=owner
            )
        if not self._is_followed(function):
            return Description(Role.FUNCTION, qualified(value))
        code = function.__code__
        path = code.co_filename
        if os.path.isfile(path):
            path = os.path.abspath(path)
            if not _graft.is_generated(path) and path not in self._texts:
                require_current(function)
        return Description(
            Role.FUNCTION, qualified(function), path=os.fsencode(path), line=code.co_firstlineno
        )

    def _describe_layer(self, layer: Any) -> Description:
        framework = self.framework
        cls = type(layer)
        entry = undecorated(getattr(layer, framework.entry, None), framework.entry)
        role = Role.LAYER
        if not framework.owns(entry) and self._has_source(entry):
            role = Role.NETWORK
            self._packages.add(entry.__module__.partition(".")[0])
        elif framework.owns(entry) and isinstance(layer, framework.containers):
            role = Role.SEQUENTIAL if isinstance(layer, framework.sequential) else Role.COLLECTION
        path = (
            None
            if framework.owns(cls)
            else getattr(sys.modules.get(cls.__module__), "__file__", None)
        )
        return Description(
            role,
            qualified(cls),
            container=isinstance(layer, framework.containers),
            keyed=isinstance(layer, framework.keyed),
            in_place=vars(layer).get("inplace") is True,
            has_state=framework.has_state(layer),
            path=os.fsencode(os.path.abspath(path))
            if path and path.endswith(".py") and os.path.isfile(path)
            else b"",
        )

    def _note_composite(self, owner: Any, function: Any) -> None:
        """The framework's own methods are read only where they may call a layer's children."""
        framework = self.framework
        if isinstance(owner, framework.base) and (framework.children(owner) or owner is self.root):
            defining = str(getattr(function, "__qualname__", "")).partition(".")[0]
            if defining not in framework.class_names.values():
                self._composite_methods.add(id(function))

    @staticmethod
    def _has_source(function: Any) -> bool:
        if not isinstance(function, FunctionType) or function.__code__.co_name == "<lambda>":
            return False
        path = function.__code__.co_filename
        return os.path.isfile(path) or bool(linecache.getlines(path))

    def _is_followed(self, function: Any) -> bool:
        if not self._has_source(function):
            return False
        if self.framework.owns(function):
            return id(function) in self._composite_methods
        package = str(function.__module__).partition(".")[0]
        return package in self._packages or not is_installed(function.__code__.co_filename)

    def _holds_layers(self, values: Any, depth: int = 3) -> bool:
        return any(
            isinstance(value, self.framework.base)
            or (
                depth > 0
                and isinstance(value, (list, tuple, dict))
                and self._holds_layers(value, depth - 1)
            )
            for value in (values.values() if isinstance(values, dict) else values)
        )

    def lineage(self, key: int) -> list[str]:
        value = self.objects[key]
        return [
            qualified(cls) for cls in (value if isinstance(value, type) else type(value)).__mro__
        ]

    def children(self, key: int) -> list[tuple[str, int]]:
        value = self.objects[key]
        if isinstance(value, self.framework.base):
            value = self.framework.children(value)
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return [(str(name), self.key(child)) for name, child in entries]

    def _found(self, value: Any, name: str) -> list[int]:
        if value is _MISSING:
            return []
        key = self.key(value)
        self._names.setdefault(key, name)
        return [key]

    def attribute(self, key: int, name: str) -> list[int]:
        try:
            return self._found(getattr(self.objects[key], name, _MISSING), name)
        except Exception:  # A property that only works while the network runs.
            return [self.key(None)]

    def inherited(self, function: int, owner: int, name: str) -> list[int]:
        instance = self.objects[owner]
        cls = _graft.defining_class(type(instance), self.function(function)) if function else None
        return self._found(getattr(super(cls, instance), name, _MISSING), name) if cls else []

    def _namespace(self, key: int) -> tuple[dict[str, Any], dict[str, Any]]:
        """A function's globals, and its closure."""
        function = self.function(key)
        if not isinstance(function, FunctionType):
            return {}, {}
        return function.__globals__, {
            name: contents(cell) for name, cell in closure_of(function).items()
        }

    def variable(self, function: int, name: str) -> list[int]:
        outer, inner = self._namespace(function)
        return self._found(
            inner.get(name, outer.get(name, getattr(builtins, name, _MISSING))), name
        )

    def module(self, name: str) -> list[int]:
        return self._found(sys.modules.get(name, _MISSING), name)

    def literal(self, key: int) -> str:
        value = self.objects[key]
        return (literal(value) or "") if _is_plain(value) else ""

    def settings(self, key: int) -> list[str]:
        return likely_arguments(self.objects[key], self.framework)

    def _run(self, function: int, owner: int, text: str, names: dict[str, int]) -> Any:
        outer, inner = self._namespace(function)
        bound = {name: self.objects[key] for name, key in names.items()}
        return eval(text, {**outer, **inner, **bound, "self": self.objects[owner]})

    def evaluate(self, function: int, owner: int, text: str, names: dict[str, int]) -> int:
        try:
            key = self.key(self._run(function, owner, text, names))
        except Exception as error:
            raise EditError(f"`{text}` cannot be built: {type(error).__name__}: {error}") from error
        self.evaluated.add(key)
        return key

    def truth(self, function: int, owner: int, text: str) -> bool | None:
        try:
            value = self._run(function, owner, text, {})
        except Exception:
            return None
        is_setting = value is None or isinstance(
            value, (int, float, str, tuple, self.framework.base)
        )
        return bool(value) if is_setting else None

    def cell_text(self, path: bytes) -> str | None:
        """Source that no file has, such as that of a notebook's cell."""
        name = os.fsdecode(path)
        return self._texts.get(name) if os.path.isfile(name) else "".join(linecache.getlines(name))
