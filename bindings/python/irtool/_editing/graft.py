"""Puts edited functions on new subclasses, without running the user's module again."""

from __future__ import annotations
import __future__

import ast
import functools
import importlib
import itertools
import types
from types import CellType, FunctionType
from typing import Any, TypedDict

from irtool._editing import cell_source
from irtool._editing.functions import closure_of, codes_in, redecorated, undecorated, with_closure
from irtool._editing.generated import write_source
from irtool._editing.supers import Supers, methods_with_super

# For the wrapper of a layer in a bare container, which has no module's names to share.
_NO_ORIGINAL = FunctionType(
    (lambda: None).__code__, {"__name__": __name__, "__builtins__": __builtins__}
)
_SERIAL = itertools.count()


class Patch(TypedDict):
    """New text for one function. It is plain data, and pickles hold it."""

    kind: str  # "method", "function", or "wrapper" for a method that has no original.
    module: str | None  # With `qualname`, the original; for a wrapper, one with its globals.
    qualname: str
    text: str
    line: int
    class_name: str  # What its `super` calls name.
    objects: dict[str, Any]  # Names that its module lacks.
    modules: dict[str, str]
    calls: dict[str, int]  # Names for the other patches.


def defining_class(cls: type, function: Any) -> type | None:
    """The class among `cls` and its bases that has the function, under any decorators."""
    return next((base for base in cls.__mro__ if _names_of(base, function)), None)


def _names_of(cls: type, function: FunctionType) -> list[str]:
    name = function.__code__.co_name
    return [
        key
        for key, value in vars(cls).items()
        if value is function or (key == name and undecorated(value, name) is function)
    ]


def _parse(patch: Patch) -> tuple[str, Any]:
    text = patch["text"]
    header = "# Made by irtool." + "\n" * max(patch["line"] - 2, 1)
    source = header + ("if 1:\n" if text[0] in " \t" else "\n") + text
    path = write_source(source)
    first: Any = ast.parse(source, path).body[0]
    return path, first.body[0] if isinstance(first, ast.If) else first


def _compile(patch: Patch, like: FunctionType, cells: dict[str, CellType]) -> FunctionType:
    """Builds the function with the globals and cells of `like`, and executes nothing."""
    path, definition = _parse(patch)
    cells = {**closure_of(like), **cells}
    parts = like.__qualname__.split(".")
    # The class's name decides how private names are mangled.
    is_method = patch["kind"] != "wrapper" and len(parts) > 1 and parts[-2].isidentifier()
    owner = parts[-2] if is_method else "_"
    parameters = ", ".join(name for name in cells if name != "__class__")
    scope = "pass" if owner in cells else f"global {owner}"
    shell: Any = ast.parse(f"def _({parameters}):\n {scope}\n class {owner}: pass")
    shell.body[0].body[-1].body = [definition]
    flags = like.__code__.co_flags & __future__.annotations.compiler_flag
    line = min(node.lineno for node in (definition, *definition.decorator_list))
    code = next(
        each
        for each in codes_in(compile(shell, path, "exec", flags, dont_inherit=True))
        if (each.co_name, each.co_firstlineno) == (definition.name, line)
    )
    function = with_closure(like, code, cells)
    if patch["kind"] == "wrapper":
        function.__name__ = definition.name
        function.__qualname__ = f"{patch['class_name']}.{definition.name}"
        function.__defaults__ = function.__kwdefaults__ = function.__doc__ = None
        function.__dict__.clear()
        function.__annotations__ = {}
    elif code.co_argcount != like.__code__.co_argcount:
        added = {name: cells[name].cell_contents for name in (*patch["objects"], *patch["modules"])}
        function.__defaults__ = _defaults(definition.args, like, {**like.__globals__, **added})
    return function


def _defaults(written: ast.arguments, like: FunctionType, names: dict[str, Any]) -> tuple[Any, ...]:
    """The original's defaults, and those of the parameters that an edit added."""
    code = like.__code__
    old = dict(
        zip(reversed(code.co_varnames[: code.co_argcount]), reversed(like.__defaults__ or ()))
    )
    parameters = [each.arg for each in (*written.posonlyargs, *written.args)]
    return tuple(
        old[name] if name in old else eval(ast.unparse(default), names)
        for name, default in zip(
            parameters[len(parameters) - len(written.defaults) :], written.defaults
        )
    )


def _subclass(bases: tuple[type, ...], like: type, members: dict[str, Any]) -> type:
    """It has the name of `like`, since libraries look a model's settings up by that."""
    members = {"__module__": like.__module__, "__doc__": like.__doc__, **members}
    # A registry that `__init_subclass__` fills by name must keep the original.
    name = f"{like.__name__}Opt{next(_SERIAL) or ''}"
    cls = types.new_class(name, bases, exec_body=lambda n: n.update(members))
    cls.__name__, cls.__qualname__ = like.__name__, like.__qualname__
    return cls


def _with_supers(
    base: type, patches: list[Patch], originals: list[Any]
) -> tuple[list[Patch], list[Any]]:
    """Adds a patch for each other method that calls `super()`."""
    patches, originals = list(patches), list(originals)
    edited = {
        undecorated(original, patch["qualname"].rpartition(".")[2])
        for patch, original in zip(patches, originals)
        if patch["kind"] == "method"
    }
    for member, function, text, line in methods_with_super(base):
        if function not in edited and not isinstance(member, property):
            originals.append(member)
            patches.append(
                Patch(
                    kind="method",
                    module=function.__module__,
                    qualname=function.__qualname__,
                    text=text,
                    line=line,
                    class_name="",
                    objects={},
                    modules={},
                    calls={},
                )
            )
    return patches, originals


def _rebound(base: type, replaced: dict[FunctionType, FunctionType]) -> dict[str, Any]:
    """New members for those that hold an edited function, such as `property(method)`."""
    members: dict[str, Any] = {}
    for key, old in {k: v for cls in base.__mro__[::-1] for k, v in vars(cls).items()}.items():
        if isinstance(old, functools.partialmethod) and old.func in replaced:
            members[key] = functools.partialmethod(replaced[old.func], *old.args, **old.keywords)
        elif isinstance(old, property) and old.fget in replaced:
            members[key] = old.getter(replaced[old.fget])
    return members


def build_class(
    base: type, patches: list[Patch], originals: list[Any], extra: dict[str, Any]
) -> type:
    """`originals` has the function of each patch, with its decorators. `extra` are more members."""
    is_cell = any(cls.__module__ == "mindspore.nn.cell" for cls in base.__mro__)
    supers = Supers(base)
    if is_cell:
        patches, originals = _with_supers(base, patches, originals)
    itself = CellType()
    results = [CellType() for _ in originals]
    members: dict[str, Any] = {}
    inherited: dict[type, dict[str, Any]] = {}
    replaced: dict[FunctionType, FunctionType] = {}
    for patch, original, result in zip(patches, originals, results):
        like = undecorated(original or _NO_ORIGINAL, patch["qualname"].rpartition(".")[2])
        owner = defining_class(base, like) if patch["kind"] == "method" else None
        cells = {name: CellType(value) for name, value in patch["objects"].items()}
        cells.update({k: CellType(importlib.import_module(v)) for k, v in patch["modules"].items()})
        cells.update({name: results[index] for name, index in patch["calls"].items()})
        if patch["kind"] == "wrapper":
            cells.update({"__class__": itself, patch["class_name"]: itself})
        elif owner is not None and patch["class_name"] == owner.__name__:
            cells.setdefault(owner.__name__, closure_of(like).get("__class__", CellType(owner)))
        if is_cell and patch["kind"] != "function":
            self_name = (
                like.__code__.co_varnames[0] if owner and like.__code__.co_argcount else "self"
            )
            patch = {**patch, "text": supers.respell(patch["text"], owner, self_name)}
        function = replaced[like] = _compile(patch, like, cells)

        if patch["kind"] == "wrapper":
            members[function.__name__] = function
        elif patch["kind"] == "function":
            result.cell_contents = redecorated(original, like, function)
        for key in _names_of(owner, like) if owner else ():
            # One that a subclass overrides is reached through `super()`, so it goes below that.
            on_top = owner is next(cls for cls in base.__mro__ if key in vars(cls))
            place = members if on_top or owner is None else inherited.setdefault(owner, {})
            place[key] = redecorated(vars(owner)[key], like, function)

    between = [_subclass((cls,), cls, inherited[cls]) for cls in base.__mro__ if cls in inherited]
    members.update(_rebound(base, replaced))
    members.update(extra, _irtool_functions=replaced, _irtool_base=base)
    bases = (base, *between)
    if is_cell:
        bases = (cell_source.first_base(base), *bases)
    cls = itself.cell_contents = _subclass(bases, base, members)
    if is_cell:
        supers.bind(cls)
        inner = [key for key, (past, _) in supers.members.items() if past is None]
        helpers = [r.cell_contents for p, r in zip(patches, results) if p["kind"] == "function"]
        cell_source.give_source(cls, base, inner, helpers)
    return cls
