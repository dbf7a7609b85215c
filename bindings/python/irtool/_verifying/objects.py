"""Looks into live objects without running the model's code, and tells the model's from others."""

from __future__ import annotations

import functools
import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

from .._common import places
from .tracing import is_plain

CONTAINERS = (dict, list, tuple, set, frozenset, deque)
DESCRIPTORS = (property, staticmethod, classmethod)
_WRAPPED = ("__wrapped__", "_torchdynamo_inline", "__func__", "fget", "fset", "func")


def installed_files(layers: Iterable[Any]) -> dict[str, set[str]]:
    """By package, those that define the layers' classes, and those that the passes changed."""
    classes = {base for cls in set(map(type, layers)) for base in cls.__mro__}
    files: dict[str, set[str]] = defaultdict(set)
    for path in filter(places.is_model_code, {*map(_file_of, classes), *places.rewritten}):
        package = places.installed_package(path)
        if package:
            files[package] |= {path, "rewritten"} if path in places.rewritten else {path}
    return files


class OwnCode:
    """The user's files, and of installed packages some `files` and some `packages` as a whole."""

    def __init__(self, files: set[str], packages: set[str]) -> None:
        self._files = files
        self._packages = {None, *packages}
        self._known: dict[str | type, bool] = {}

    def has_file(self, path: str) -> bool:
        if path not in self._known:
            is_near = path in self._files or places.installed_package(path) in self._packages
            self._known[path] = is_near and places.is_model_code(path)
        return self._known[path]

    def has_module(self, module: ModuleType) -> bool:
        path = vars(module).get("__file__")
        if path:
            return self.has_file(path)
        folders = vars(module).get("__path__", ())  # A package without `__init__.py`.
        return module.__name__ == "__main__" or any(
            places.installed_package(f"{folder}/") is None for folder in folders
        )

    def has_function(self, value: Any) -> bool:
        if type(value) is not FunctionType:
            return False
        path = value.__code__.co_filename
        is_typed_in = path in ("<stdin>", "<string>") and "__file__" not in value.__globals__
        return is_typed_in or self.has_file(path)

    def has_class(self, cls: type) -> bool:
        if cls not in self._known:
            self._known[cls] = (
                cls.__module__ == "__main__"
                or self.has_file(_file_of(cls))
                or any(map(self.has_function, vars(cls).values()))
            )
        return self._known[cls]


def _file_of(cls: type) -> str:
    return attributes_of(sys.modules.get(cls.__module__)).get("__file__") or ""


def attributes_of(value: Any) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def cells_of(function: FunctionType) -> dict[str, Any]:
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # It is empty.
            cells[name] = cell.cell_contents
    return cells


def defaults_of(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    names = reversed(code.co_varnames[: code.co_argcount])
    by_position = dict(zip(names, reversed(function.__defaults__ or ())))
    return {**by_position, **(function.__kwdefaults__ or {})}


def wrapped_by(value: Any) -> list[Any]:
    """The functions inside a decorator's result, a method or a property."""
    if isinstance(value, (MethodType, functools.partial, *DESCRIPTORS)):
        inner = [getattr(value, name, None) for name in _WRAPPED]
    elif not isinstance(value, type) and (callable(value) or hasattr(type(value), "__get__")):
        inner = list(map(attributes_of(value).get, _WRAPPED))
        inner += cells_of(value).values() if isinstance(value, FunctionType) else ()
    else:
        return []
    return [each for each in inner if callable(each) and not isinstance(each, type)]


def contents_of(container: Any) -> tuple[str, list[tuple[Any, Any]]]:
    """Words for its keys and plain items, and its other items by key."""
    # A subclass's own methods may load what they list.
    base: Any = next(cls for cls in CONTAINERS if isinstance(container, cls))
    items = list(dict.items(container) if base is dict else enumerate(base.__iter__(container)))
    if base in (set, frozenset):
        items = list(enumerate(sorted((item for _, item in items), key=repr)))
    parts = [(key if is_plain(key) else index, item) for index, (key, item) in enumerate(items)]
    plain = [(key, item if is_plain(item) else ...) for key, item in parts]
    return repr(plain), [(key, item) for key, item in parts if not is_plain(item)]
