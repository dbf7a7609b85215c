"""Answers the core's questions about live objects, which it knows only by key."""

from __future__ import annotations

import builtins
import dis
import functools
import inspect
import linecache
import os
import sys
import sysconfig
from collections import Counter
from enum import IntEnum
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from irtool._editing import graft
from irtool._editing.constructors import are_alike, likely_arguments, literal
from irtool._editing.functions import (
    Bare,
    closure_of,
    codes_in,
    contents,
    defaults_of,
    require_current,
    undecorated,
    wrappers_of,
)
from irtool._editing.generated import is_generated
from irtool._editing.holders import Holders, unproxied
from irtool._errors import EditError
from irtool._frameworks.base import Framework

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
    is_lambda: bool = False
    is_holder: bool = False
    is_stray: bool = False
    has_own_entry: bool = False
    is_held_aside: bool = False
    is_built_once: bool = False
    is_tied: bool = False


def original_class(cls: type) -> type:
    """The class that one from `get_network()` stands for."""
    return original_class(vars(cls)["_irtool_base"]) if "_irtool_base" in vars(cls) else cls


def qualified(definition: Any) -> str:
    if isinstance(definition, type):
        definition = original_class(definition)
    return f"{getattr(definition, '__module__', '')}.{getattr(definition, '__name__', '')}"


def file_of(cls: type) -> str | None:
    """Its methods say it best: a file that was run by its path is not in `sys.modules`."""
    for name, member in vars(cls).items():
        function = undecorated(member, name) if isinstance(member, FunctionType) else None
        if (
            isinstance(function, FunctionType)
            and function.__qualname__ == f"{cls.__qualname__}.{name}"
        ):
            path = function.__code__.co_filename
            if os.path.isfile(path):
                return path
    return getattr(sys.modules.get(cls.__module__), "__file__", None)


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
        # What was built from source text, by key: that text, and the layers around its place.
        self.evaluated: dict[int, tuple[str, list[Any]]] = {}
        self.editing_near: Any = None  # The layer that the node under edit calls.
        self._keys: dict[object, int] = {}
        self._names: dict[int, str] = {}  # The name under which each function was found.
        self._composite_methods: set[int] = set()
        self.registered = {id(layer): layer for layer in framework.layers(root)}
        classes = set(map(type, self.registered.values()))
        self.modules = {base.__module__ for cls in classes for base in cls.__mro__}
        self._packages = {module.partition(".")[0] for module in self.modules}
        self._packages -= {framework.package, "builtins", "abc", "typing"}
        self._decorated: dict[int, Any] = {}  # By the id of the function under the decorators.
        self._bare: dict[int, Bare] = {}
        self.holders = Holders(framework.base, self._is_users_class)

    def key(self, value: Any) -> int:
        value = unproxied(value)
        is_method = isinstance(value, MethodType)
        identity = (id(value.__self__), id(value.__func__)) if is_method else id(value)
        if identity not in self._keys:
            self._keys[identity] = len(self.objects)
            self.objects.append(value)
        return self._keys[identity]

    def function(self, key: int) -> Any:
        """The function of that key, without its decorators."""
        return undecorated(self.objects[key], self._names.get(key, ""))

    def layout(self, key: int) -> tuple[list[int], str] | None:
        tensor = self.objects[key]
        if self.framework.is_lazy(tensor) or getattr(tensor, "is_nested", False):
            return None
        return [int(size) for size in tensor.shape], str(tensor.dtype).lower().split(".")[-1]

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
        function = self.function(key)
        if not callable(function):
            return Description(Role.OTHER, qualified(type(value)), is_holder=self._is_holder(value))
        if getattr(value, "__func__", value) is not function and not isinstance(value, Bare):
            self._decorated.setdefault(id(function), value)
        if isinstance(value, MethodType):
            self._note_composite(value.__self__, function)
            owner = self.key(value.__self__)
            return Description(
                Role.METHOD, qualified(function), function=self.key(function), self=owner
            )
        if not self._is_followed(function):
            return Description(Role.FUNCTION, qualified(value), is_holder=self._is_holder(value))
        code = function.__code__
        path = code.co_filename
        if os.path.isfile(path):
            path = os.path.abspath(path)
            if not is_generated(path) and path not in self._texts:
                require_current(function)
        return Description(
            Role.FUNCTION,
            qualified(function),
            path=os.fsencode(path),
            line=code.co_firstlineno,
            is_lambda=code.co_name == "<lambda>",
            is_holder=bool(self.held(key)),
        )

    def _is_holder(self, value: Any) -> bool:
        if isinstance(value, Bare):
            value = value.function
        if isinstance(value, FunctionType):  # A library's, of which only a closure matters.
            return self.holders.leads_to_layer(value)
        return self.holders.is_record(value) or bool(self.holders.held(value))

    def _describe_layer(self, layer: Any) -> Description:
        framework = self.framework
        cls = original_class(type(layer))
        entry = undecorated(getattr(layer, framework.entry, None), framework.entry)
        role = Role.LAYER
        if not framework.owns(entry) and self._has_source(entry) and entry.__name__ != "<lambda>":
            role = Role.NETWORK
            self._packages.add(entry.__module__.partition(".")[0])
        elif framework.owns(entry) and isinstance(layer, framework.containers):
            if isinstance(layer, framework.sequential):
                role = Role.SEQUENTIAL
            elif not framework.runs_own_code(cls):
                role = Role.COLLECTION
        path = None if framework.owns(cls) else file_of(cls)
        return Description(
            role,
            qualified(cls),
            container=isinstance(layer, framework.containers),
            keyed=isinstance(layer, framework.keyed),
            in_place=vars(layer).get("inplace") is True,
            has_state=framework.has_state(layer),
            is_stray=id(layer) not in self.registered and is_installed(path or ""),
            has_own_entry=framework.entry in vars(layer),
            is_held_aside=id(layer) in self._held_aside,
            is_built_once=id(layer) in self._built_once,
            is_tied=any(
                self._owners[id(each)] > 1 for each in framework.own_tensors(layer).values()
            ),
            path=os.fsencode(os.path.abspath(path))
            if path and path.endswith(".py") and os.path.isfile(path)
            else b"",
        )

    @functools.cached_property
    def _held_aside(self) -> set[int]:
        """The layers that a plain list, a bound method or the like holds, other than their own."""
        framework, held = self.framework, set()
        for layer in self.registered.values():
            own = (*framework.tables, *framework.lists_of_children)
            attributes = [v for k, v in vars(layer).items() if k not in own]
            inside = self.holders.inside(attributes, enters_code=True)
            held |= {id(each) for each in inside if isinstance(each, framework.base)} - {id(layer)}
        return held

    @functools.cached_property
    def _built_once(self) -> set[int]:
        """The layers that exist once their files are imported. A script's own variables are not."""
        modules = [sys.modules.get(name) for name in self.modules - {"__main__"}]
        classes = {cls for layer in self.registered.values() for cls in type(layer).__mro__}
        owners = [each for each in (*modules, *classes) if each is not None]
        values = [value for owner in owners for value in vars(owner).values()]
        values += [v for each in values if type(each) is FunctionType for v in defaults_of(each)]
        values += [v for each in values if type(each) is dict for v in each.values()]
        return {id(each) for each in values if issubclass(type(each), self.framework.base)}

    @functools.cached_property
    def _owners(self) -> Counter[int]:
        tables = map(self.framework.own_tensors, self.registered.values())
        return Counter(id(tensor) for table in tables for tensor in table.values())

    def are_alike(self, one: int, other: int) -> bool:
        return are_alike(self.objects[one], self.objects[other], self.framework)

    def _note_composite(self, owner: Any, function: Any) -> None:
        """The framework's own methods are read only where they may call a layer's children."""
        framework = self.framework
        if isinstance(owner, framework.base) and (framework.children(owner) or owner is self.root):
            defining = str(getattr(function, "__qualname__", "")).partition(".")[0]
            if defining not in framework.class_names.values():
                self._composite_methods.add(id(function))

    @staticmethod
    def _has_source(function: Any) -> bool:
        if not isinstance(function, FunctionType):
            return False
        path = function.__code__.co_filename
        return os.path.isfile(path) or bool(linecache.getlines(path))

    def _is_followed(self, function: Any) -> bool:
        if not self._has_source(function):
            return False
        # `functools.wraps` gives a wrapper the `__module__` of what it wraps.
        package = str(function.__globals__.get("__name__")).partition(".")[0]
        if package == self.framework.package:
            return id(function) in self._composite_methods
        return package in self._packages or not is_installed(function.__code__.co_filename)

    def _is_users_class(self, cls: type) -> bool:
        package = cls.__module__.partition(".")[0]
        path = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if package in (self.framework.package, "irtool") or package in self._packages:
            return package in self._packages
        return not is_installed(path) if path else package not in sys.builtin_module_names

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
        value = self.objects[key]
        if isinstance(value, self.framework.base) and self._runs_layers(value, name):
            return [self.key(None)]
        try:
            return self._found(getattr(self.objects[key], name, _MISSING), name)
        except Exception:  # A property that only works while the network runs.
            return [self.key(None)]

    def attribute_of(self, owner: Any, name: str) -> Any:
        found = self.attribute(self.key(owner), name)
        return self.objects[found[0]] if found else None

    def _getter(self, value: Any, name: str) -> Any:
        member = inspect.getattr_static(type(value), name, None)
        if isinstance(member, functools.cached_property):
            return member.func
        return member.fget if isinstance(member, property) else None

    def _runs_layers(self, layer: Any, name: str) -> bool:
        """Whether reading the attribute may call a layer, and so change its state."""
        getter = undecorated(self._getter(layer, name))
        if not isinstance(getter, FunctionType) or self.framework.owns(getter):
            return False
        calls = any("CALL" in step.opname for step in dis.get_instructions(getter))
        return calls and self._names_child(getter, layer)

    def _names_child(self, function: FunctionType, layer: Any) -> bool:
        names = {name for code in codes_in(function.__code__) for name in code.co_names}
        return not names.isdisjoint(self.framework.children(layer))

    def getters(self, key: int, name: str) -> list[int]:
        value = self.objects[key]
        member = inspect.getattr_static(type(value), name, None)
        if isinstance(member, functools.singledispatchmethod):
            functions = list(member.dispatcher.registry.values())
        else:
            functions = [self._getter(value, name)]
        return [
            self.key(MethodType(each, value))
            for each in functions
            if self._is_followed(undecorated(each))
        ]

    def methods(self, key: int) -> list[int]:
        layer = self.objects[key]
        members: dict[str, Any] = {}
        for cls in reversed(type(layer).__mro__):
            members.update({} if self.framework.owns(cls) else vars(cls))
        found = []
        for name, member in members.items():
            method: Any = member.fget if isinstance(member, property) else member
            function = undecorated(method, name) if isinstance(method, FunctionType) else None
            if name == "__init__" or not isinstance(function, FunctionType):
                continue
            if self._names_child(function, layer) or "getattr" in function.__code__.co_names:
                found += self._found(MethodType(method, layer), name)
        return found

    def hooks(self, key: int) -> list[int]:
        layer = self.objects[key]
        hooks = self.framework.hooks(layer)
        own = vars(layer).get(self.framework.entry)
        if own is not None and getattr(own, "__self__", None) is not layer:
            hooks.append(self._as_bare(own))
        return list(map(self.key, hooks))

    def wrappers(self, key: int) -> list[int]:
        function = self.function(key)
        if not isinstance(function, FunctionType) or isinstance(self.objects[key], Bare):
            return []
        chain = wrappers_of(self._decorated.get(id(function)), function)
        # As a variable of the wrapper above it, each stands for the function.
        self._names.update({self.key(each): function.__code__.co_name for each in chain})
        return [self.key(self._as_bare(each)) for each in chain if self._is_followed(each)]

    def _as_bare(self, function: Any) -> Any:
        return self._bare.setdefault(id(function), Bare(function))

    def held(self, key: int) -> list[int]:
        value = self.objects[key]
        if isinstance(value, Bare):
            value = value.function
        if self._is_followed(self.function(key)):  # Its text shows what its closure is used for.
            value = defaults_of(self.function(key))
        return list(map(self.key, self.holders.held(value)))

    def inherited(self, function: int, owner: int, name: str) -> list[int]:
        instance = self.objects[owner]
        cls = graft.defining_class(type(instance), self.function(function)) if function else None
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
        self.evaluated[key] = text, [self.editing_near, self.objects[owner], self.root]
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
