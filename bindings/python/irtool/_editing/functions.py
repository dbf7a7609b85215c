"""Live functions: what is under their decorators, and whether their file still holds them."""

from __future__ import annotations

import functools
import os
import warnings
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from irtool._errors import EditError


class Bare:
    """A decorator's wrapper for its own sake, and not for the function that it wraps."""

    def __init__(self, function: Any) -> None:
        self.function = function


def contents(cell: CellType) -> Any:
    """What a closure cell holds; None while it is empty."""
    try:
        return cell.cell_contents
    except ValueError:
        return None


def closure_of(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or ()))


def defaults_of(function: FunctionType) -> list[Any]:
    return [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


def undecorated(value: Any, name: str = "", depth: int = 16) -> Any:
    """The function that was written under `name`, or `value` if there is none inside it."""
    if isinstance(value, Bare):
        return value.function
    if isinstance(value, (MethodType, staticmethod, classmethod)):
        inner: Any = value.__func__
    else:  # The `__getattr__` of a dict of settings may raise anything.
        inner = getattr(value, "__dict__", {}).get("__wrapped__") if callable(value) else None
    if inner is not None and depth:
        return undecorated(inner, name, depth - 1)
    # A decorator that does not use `functools.wraps` has the function in its closure.
    if isinstance(value, FunctionType) and name and value.__code__.co_name != name and depth:
        for cell in value.__closure__ or ():
            if isinstance(contents(cell), FunctionType):
                found = undecorated(contents(cell), name, depth // 2)
                if isinstance(found, FunctionType) and found.__code__.co_name == name:
                    return found
    return value


def wrappers_of(value: Any, function: FunctionType) -> list[Any]:
    """What decorators have put between `value` and the function, from the outermost."""
    wrappers: list[Any] = []
    while value is not function and value is not None and len(wrappers) < 16:
        if isinstance(value, (MethodType, staticmethod, classmethod)):
            value = value.__func__
            continue
        wrappers.append(value)
        leading = _leading_cells(value, function)
        value = (
            contents(*leading.values())
            if len(leading) == 1
            else getattr(value, "__wrapped__", None)
        )
    return wrappers


def _leading_cells(wrapper: Any, function: FunctionType) -> dict[str, CellType]:
    return {
        name: cell
        for name, cell in (closure_of(wrapper) if isinstance(wrapper, FunctionType) else {}).items()
        if contents(cell) is not wrapper
        and callable(contents(cell))
        and undecorated(contents(cell), function.__code__.co_name) is function
    }


def with_closure(
    function: FunctionType, code: CodeType, cells: dict[str, CellType]
) -> FunctionType:
    """A function like this one, with other code or other cells."""
    closure = tuple(cells[name] for name in code.co_freevars)
    made = FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    made.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(made, function)
    if not hasattr(function, "__wrapped__"):
        del made.__dict__["__wrapped__"]
    else:
        made.__dict__["__wrapped__"] = function.__dict__["__wrapped__"]
    return made


def redecorated(value: Any, old: FunctionType, new: FunctionType) -> Any:
    """Copies the decorators that `value` puts around `old`, and puts the copies around `new`."""
    if value is old:
        return new
    if isinstance(value, (staticmethod, classmethod)):
        return type(value)(redecorated(value.__func__, old, new))
    leading = list(_leading_cells(value, old))
    if not leading:
        decorator = getattr(value, "__code__", None)
        name = decorator.co_name if decorator else type(value).__name__
        raise EditError(f"the decorator `{name}` of `{old.__qualname__}` cannot be applied again")
    cells = closure_of(value)
    inner = {name: CellType(redecorated(contents(cells[name]), old, new)) for name in leading}
    itself = {name: CellType() for name, cell in cells.items() if contents(cell) is value}
    made = with_closure(value, value.__code__, {**cells, **inner, **itself})
    for cell in itself.values():
        cell.cell_contents = made
    made.__dict__.pop("__signature__", None)
    if "__wrapped__" in made.__dict__:
        made.__dict__["__wrapped__"] = inner[leading[0]].cell_contents
    return made


def codes_in(code: CodeType) -> list[CodeType]:
    """The code object and all that are nested in it."""
    codes = [code]
    for each in codes:
        codes.extend(constant for constant in each.co_consts if isinstance(constant, CodeType))
    return codes


@functools.lru_cache(maxsize=64)
def _compiled(path: str, _stamp: tuple[int, int]) -> dict[tuple[int, str], CodeType]:
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            module = compile(file.read(), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return {}
    return {(code.co_firstlineno, code.co_name): code for code in codes_in(module)}


def require_current(function: FunctionType) -> None:
    """Raises if the function's file does not give the code that is running."""
    code = function.__code__
    if any(name.startswith("@py") for each in codes_in(code) for name in each.co_names):
        return  # pytest has rewritten its assertions.
    status = os.stat(code.co_filename)
    now = _compiled(code.co_filename, (status.st_mtime_ns, status.st_size))
    if now.get((code.co_firstlineno, code.co_name)) != code:
        raise EditError(
            f"{code.co_filename} has changed since `{function.__qualname__}` "
            f"(line {code.co_firstlineno}) was imported: import it again"
        )
