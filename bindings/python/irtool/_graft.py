"""Puts edited functions on new subclasses, without running the user's module again."""

from __future__ import annotations
import __future__

import ast
import atexit
import functools
import hashlib
import importlib
import os
import shutil
import tempfile
import types
from types import CellType, FunctionType
from typing import Any, TypedDict

from irtool._functions import closure_of, codes_in, redecorated, undecorated, with_closure

# For the wrapper of a layer in a bare container, which has no module's names to share.
_NO_ORIGINAL = FunctionType(
    (lambda: None).__code__, {"__name__": __name__, "__builtins__": __builtins__}
)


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


@functools.cache
def _folder(process: int) -> str:
    folder = tempfile.mkdtemp(prefix="irtool-graft-")

    @atexit.register
    def remove() -> None:
        if os.getpid() == process:  # Not in a forked worker.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def is_generated(path: str) -> bool:
    return os.path.basename(os.path.dirname(path)).startswith("irtool-graft-")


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
    """Writes the text to a file of its own, since graph mode reads source from disk."""
    text = patch["text"]
    header = "# Made by irtool." + "\n" * max(patch["line"] - 2, 1)
    source = header + ("if 1:\n" if text[0] in " \t" else "\n") + text
    data = source.encode()
    path = os.path.join(_folder(os.getpid()), f"edited_{hashlib.sha1(data).hexdigest()[:16]}.py")
    if not os.path.exists(path):
        with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), delete=False) as file:
            file.write(data)
        os.replace(file.name, path)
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


def _subclass(name: str, bases: tuple[type, ...], members: dict[str, Any]) -> type:
    members = {"__module__": bases[0].__module__, "__doc__": bases[0].__doc__, **members}
    if not hasattr(bases[0], "construct"):
        # Libraries such as transformers look a model's settings up by `str(type(model))`.
        members["__qualname__"] = bases[0].__qualname__
    return types.new_class(name, bases, exec_body=lambda namespace: namespace.update(members))


def build_class(
    base: type, name: str, patches: list[Patch], originals: list[Any], extra: dict[str, Any]
) -> type:
    """`originals` has the function of each patch, with its decorators. `extra` are more members."""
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

    between = [
        _subclass(f"{cls.__name__}Opt", (cls,), inherited[cls])
        for cls in base.__mro__
        if cls in inherited
    ]
    members.update(extra, _irtool_functions=replaced)
    cls = itself.cell_contents = _subclass(name, (base, *between), members)
    return cls
