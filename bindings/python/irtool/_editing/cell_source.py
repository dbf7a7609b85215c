"""Gives a generated class of Cell a source file that says what it computes.

MindSpore's mixed precision reads a Cell's class from its file, adds casts, and runs that text. With
the original's file it would lose the edits.
"""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import itertools
import sys
from types import FunctionType, ModuleType
from typing import Any

from irtool._editing.functions import closure_of, contents, undecorated
from irtool._editing.generated import write_source

_numbers = itertools.count()


def _definition(function: FunctionType) -> ast.FunctionDef | None:
    try:
        text = inspect.getsource(function.__code__)
        first: Any = ast.parse(f"if 1:\n{text}" if text[0] in " \t" else text).body[0]
    except (OSError, SyntaxError):
        return None
    found = first.body[0] if isinstance(first, ast.If) else first
    return found if isinstance(found, ast.FunctionDef) else None


def _publish(text: str, names: dict[str, Any]) -> ModuleType:
    """A module that has the text as its file. It holds the names, and imports them from itself."""
    name = f"irtool_cell_{next(_numbers)}"
    imports = f"from {name} import {', '.join(names)}\n" if names else ""
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(names)
    module.__file__ = write_source(f"# Made by irtool.\n{imports}{text}\n", name)
    return module


@functools.cache
def _metaclass(inherited: type) -> type:
    class LikeItsBase(inherited):  # type: ignore[misc]
        """The lists of layers to cast hold classes, which are compared with `==`."""

        def __eq__(cls, other: object) -> bool:
            base = vars(cls).get("_irtool_base")
            return cls is other or (base is not None and base == other)

        __hash__ = type.__hash__

    return inherited if inherited.__name__ == LikeItsBase.__name__ else LikeItsBase


def first_base(base: type) -> type:
    """The reader wants each base that it sees to lead to `Cell`, under a name of its own."""
    cell = importlib.import_module("mindspore.nn").Cell
    name = f"EditedCell{next(_numbers)}"
    module = _publish(f"class {name}(Cell):\n    pass", {"Cell": cell})
    members = {"__module__": module.__name__, "__firstlineno__": 3}
    made: type = _metaclass(type(base))(name, (cell,), members)
    vars(module)[name] = made
    return made


class _Listing:
    """Definitions, and what their free names are."""

    def __init__(self, edited_helpers: list[Any]) -> None:
        self.names: dict[str, Any] = {}
        self.helpers: list[ast.stmt] = []
        self._edited_helpers = edited_helpers

    def add(self, name: str, member: Any) -> ast.FunctionDef | None:
        function = undecorated(member, name)
        definition = _definition(function) if isinstance(function, FunctionType) else None
        if definition is None:
            return None
        definition.name = name
        cells = {key: contents(cell) for key, cell in closure_of(function).items()}
        for used in {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}:
            if used in self.names or (used not in cells and used not in function.__globals__):
                continue
            value = self.names[used] = cells.get(used, function.__globals__.get(used))
            if any(value is each for each in self._edited_helpers):
                helper = self.add(used, value)
                self.helpers += [helper] if helper and not helper.decorator_list else []
        return definition


def give_source(cls: Any, base: type, inner: list[str], edited_helpers: list[Any]) -> None:
    """It shows the methods that `base` defines, so that the same operators get casts.

    `inner` names those that a wrapper calls in the place of `super()`.
    """
    shown = vars(base).get("_irtool_shown") or [
        name
        for name, member in vars(base).items()
        if isinstance(undecorated(member, name), FunctionType) and not name.startswith("__")
    ]
    cls._irtool_shown = shown = [*shown, *(inner if "construct" in shown else ())]
    listing = _Listing(edited_helpers)
    methods = [listing.add(name, inspect.getattr_static(cls, name)) for name in shown]
    first = listing.names[cls.__bases__[0].__name__] = cls.__bases__[0]
    whole: Any = ast.parse(f"class {cls.__name__}({first.__name__}): pass").body[0]
    whole.body += filter(None, methods)
    helpers = "".join(ast.unparse(each) + "\n" for each in listing.helpers)
    listing.names.pop(cls.__name__, None)
    module = _publish(helpers + ast.unparse(whole), listing.names)
    # The reader finds the names in a function through the module of its file.
    exec(compile("\n\n" + helpers, str(module.__file__), "exec"), vars(module))
    vars(module)[cls.__name__] = cls
    cls.__module__, cls.__qualname__ = module.__name__, cls.__name__
    cls.__firstlineno__ = 3 + helpers.count("\n")
