"""Writes the interpreter's stand-ins for the frameworks' own layers, from the installed ones.

Each class is built with several sets of arguments, to see which of its attributes hold which.
Run it when the tested release of a framework changes, and then `ruff format`. An argument names
another folder to write to.
"""

from __future__ import annotations

import importlib
import inspect
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent.parent / "ir/interpreter/library/frameworks"
# Those with children of the user's are written by hand, or are known by their names alone.
BY_HAND = {"Sequential", "ModuleList", "ModuleDict", "ParameterList", "ParameterDict"}
BY_HAND |= {"SequentialCell", "CellList", "CellDict", "DataParallel", "Container"}
HOMES = {
    "torch.nn": ("torch.nn.modules.",),
    "mindspore.nn": ("mindspore.nn.layer.",),
    "mindspore.mint.nn": ("mindspore.mint.nn",),
}
EMPTY = inspect.Parameter.empty


def is_plain(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(is_plain, value))
    return value is None or (type(value) in (bool, int, float, str) and repr(value) != "inf")


def others_than(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, (int, float)):
        return [value + 1, value * 2, value / 2, 0.25]
    return ["same", "valid", "bilinear", "none", "tanh", "relu", 2, 0.25, True]


def builds(cls: type, parameters: list[inspect.Parameter]) -> Iterator[tuple[dict[str, Any], Any]]:
    """With the defaults, and then with each argument changed."""
    usual = {each.name: 4 if each.default is EMPTY else each.default for each in parameters}
    attempts = [[usual]] + [
        [{**usual, name: other} for other in others_than(value)]
        for name, value in usual.items()
        if name not in ("device", "dtype")
    ]
    for candidates in attempts:
        for arguments in candidates:
            try:
                yield arguments, cls(**arguments)
                break
            except Exception:
                if arguments is usual:
                    return


def attribute_text(name: str, runs: list[tuple[dict[str, Any], Any]], package: str) -> str | None:
    """An expression of the arguments that is right for every run."""
    values = [getattr(layer, name, EMPTY) for _, layer in runs]
    if name in runs[0][0] and all(map(is_plain, values)):
        given = [arguments[name] for arguments, _ in runs]
        count = len(values[0]) if isinstance(values[0], tuple) else 0
        if values == given:
            return name
        if values == [
            each if isinstance(each, (str, tuple)) else (each,) * count for each in given
        ]:
            return f"times({name}, {count})"
    is_there = [hasattr(type(each), "shape") for each in values]
    if not any(is_there) or any(v is not None for v, there in zip(values, is_there) if not there):
        return None
    tensor = f'unknown("{package}")'
    flags = [flag for flag, value in runs[0][0].items() if isinstance(value, bool)]
    needed = [f for f in flags if all(run[0][f] for run, there in zip(runs, is_there) if there)]
    needed = [flag for flag in needed if not all(run[0][flag] for run in runs)]
    if is_there != [all(arguments[flag] for flag in needed) for arguments, _ in runs]:
        return None
    return f"{tensor} if {' and '.join(needed)} else None" if needed else tensor


def parameter_text(parameter: inspect.Parameter) -> str:
    default = None if parameter.name == "dtype" else parameter.default
    return f"{parameter.name}={default!r}" if is_plain(default) else f"{parameter.name}=unknown()"


def has_parameters(layer: Any) -> bool:
    is_cell = hasattr(layer, "get_parameters")
    return bool(list(layer.get_parameters() if is_cell else layer.parameters()))


def constructor(cls: type, package: str, common: set[str]) -> tuple[list[str], set[str] | None]:
    """Its lines, and the names that it leaves out; None if they are not known."""
    every = list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    named = [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    runs = list(builds(cls, named))
    # Older releases have other arguments, and in MindSpore they may stand at other positions.
    head = ", ".join(["self", *map(parameter_text, named), "*args", "**kwargs"])
    lines = [f"def __init__({head}):"]
    if not runs:
        return [*lines, f'    equip(self, "{cls.__name__}", True)'], None
    tables = ("_params", "_cells", "_buffers", "__dict__")
    names = {name for _, layer in runs for name in dir(layer)}
    names |= {name for _, layer in runs for table in tables for name in getattr(layer, table, ())}
    names -= common
    known = {name: attribute_text(name, runs, package) for name in sorted(names)}
    if stores := ", ".join(f"{name}={text}" for name, text in known.items() if text):
        lines.append(f"    vars(self).update({stores})")
    has_weights = any(has_parameters(layer) for _, layer in runs)
    if has_weights or not all(known.get(each.name) for each in named):
        lines.append(f'    equip(self, "{cls.__name__}", {has_weights})')
    if len(lines) == 1:
        lines.append("    pass")
    return lines, {name for name, text in known.items() if not text}


def words(names: set[str]) -> str:
    return '"' + " ".join(sorted(name for name in names if not name.startswith("__"))) + '"'


def module_text(name: str) -> str:
    package = name.partition(".")[0]
    module = importlib.import_module(name)
    root = importlib.import_module(package + ".nn")
    base = root.Module if package == "torch" else root.Cell
    common = set(dir(base()))
    members = dict(vars(module))
    for title, cls in members.items() if module is not root else ():
        # `mint.nn` lends some from `nn`, under PyTorch's names.
        if isinstance(cls, type) and cls.__module__.startswith(HOMES["mindspore.nn"]):
            members[title] = type(title, (cls,), {"__module__": name})
    public = {
        cls
        for title, cls in members.items()
        if isinstance(cls, type)
        and issubclass(cls, base)
        and cls.__name__ == title
        and title not in BY_HAND
        and cls is not base
        and cls.__module__.startswith(HOMES[name])
    }
    classes = {
        each
        for cls in public
        for each in cls.__mro__
        if issubclass(each, base) and each is not base and each.__module__.startswith(HOMES[name])
    }
    by_name = {
        cls.__name__: cls
        for cls in sorted(classes, key=lambda cls: (cls in public, cls.__module__))
    }
    release = sys.modules[package].__version__.partition("+")[0]
    lines = [
        f'"""Written by scripts/generate_layers.py from {package} {release}."""',
        "from _irtool import equip, unknown",
        "from _layers import times",
        f"from {package}.nn import {base.__name__}",
    ]
    if module is root:
        lines.append(f"OF_EVERY_LAYER = {words(common | {'npu'})}")
    if name == "mindspore.nn":
        table = importlib.import_module("mindspore.nn.layer.activation")._activation
        lines.append(f"ACTIVATIONS = { ({key: cls.__name__ for key, cls in table.items()})!r}")
    for cls in sorted(by_name.values(), key=lambda cls: (len(cls.__mro__), cls.__name__)):
        bases = [each.__name__ for each in cls.__bases__ if by_name.get(each.__name__) is each]
        body, others = (
            constructor(cls, package, common) if cls in public else ([], set(dir(cls)) - common)
        )
        # Lazy layers get their sizes, and another class, from their first input.
        is_open = others is None or "Lazy" in cls.__name__
        lines.append(f"class {cls.__name__}({', '.join(bases) or base.__name__}):")
        lines.append(f"    _unmodelled = {words({'*'} if is_open or others is None else others)}")
        lines += ["    " + line for line in body]
    return "\n".join(lines) + "\n"


def main() -> None:
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1]) if sys.argv[1:] else FOLDER
    for name in HOMES:
        (folder / f"{name}.layers.py").write_text(module_text(name), encoding="utf-8")


if __name__ == "__main__":
    main()
