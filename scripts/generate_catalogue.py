"""Writes the tables in ir/operators/catalogue/. Run it in the Python of each release:

    OLD/bin/python scripts/generate_catalogue.py dump torch > old.json
    NEW/bin/python scripts/generate_catalogue.py table torch old.json > torch-2.14.txt

The format is described in ir/operators/catalogue/catalogue.cc. It runs on Python 3.8 too.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

# Programs, tests and generated registrations, which no model imports and some of which run things.
SKIPPED = {
    *("__main__", "tests", "_internal", "setup", "conftest", "distutils", "f2py", "_pyinstaller"),
    *("_op_impl", "_akg", "_extends", "_dynamo", "_inductor", "_export", "_vendor", "for_onnx"),
    *("benchmark", "examples", "bottleneck", "model_dump", "lib", "rewrite", "ao", "onnx", "fx"),
}
# How deep a public module may lie for its names to be listed in full.
DEEPEST = {"numpy": 2, "torch": 4, "torchvision": 3, "mindspore": 3}
# Deeper modules that people use directly.
LEAVES = {
    "functional",
    "init",
    "lr_scheduler",
    "initializer",
    "dtype",
    "serialization",
    "management",
}
MISSING = object()


def modules_of(name: str) -> Iterator[tuple[str, ModuleType, set[str]]]:
    """Each module that can be imported, with the names of its submodules."""
    try:
        module = importlib.import_module(name)
    except BaseException:  # An optional dependency, or another platform.
        return
    children = {each.name for each in pkgutil.iter_modules(getattr(module, "__path__", []))}
    yield name, module, children
    for child in sorted(children - SKIPPED):
        yield from modules_of(f"{name}.{child}")


def attribute(module: ModuleType, name: str) -> Any:
    try:
        return getattr(module, name)
    except Exception:
        return MISSING


def parameters_of(value: Any) -> list[str] | None:
    """In order, with `*` before those that only take a keyword. None if any keyword may do."""
    function = value.__init__ if inspect.isclass(value) else value
    if not inspect.isfunction(inspect.unwrap(function) if inspect.isroutine(function) else None):
        return None
    parameters = list(inspect.signature(function).parameters.values())[inspect.isclass(value) :]
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return None
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    only = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
    return [*names, "*", *only] if only else names


def legacy_weights(function: Any) -> list[str]:
    """What torchvision's `pretrained=True` and its like choose, as `pretrained=IMAGENET1K_V1`."""
    while inspect.isfunction(function):
        flags = inspect.getclosurevars(function).nonlocals.get("weights")
        if isinstance(flags, dict):
            return [f"{flag}={getattr(chosen, 'name', '')}" for flag, chosen in flags.values()]
        function = getattr(function, "__wrapped__", None)
    return []


def is_own(value: Any, package: str) -> bool:
    """False for what a module only imports from elsewhere."""
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return not isinstance(home, str) or home.partition(".")[0] == package


def is_listed(name: str, module: ModuleType) -> bool:
    """Whether a name that it lacks is surely wrong, even if no older release had that either."""
    parts = name.split(".")
    is_lazy = type(module) is not ModuleType or "__getattr__" in vars(module)
    is_private = any(part.startswith("_") for part in parts)
    is_facade = hasattr(module, "__path__") or len(parts) < 3 or parts[-1] in LEAVES
    return len(parts) == 1 or (
        len(parts) <= DEEPEST[parts[0]] and is_facade and not is_private and not is_lazy
    )


def dump(package: str) -> dict[str, Any]:
    names: dict[str, dict[str, Any]] = {}
    for name, module, children in list(modules_of(package)):
        if not str(getattr(module, "__file__", "")).endswith(".py"):
            continue
        known = {*dir(module), *getattr(module, "__deprecated_attrs__", ())}
        values = {each: attribute(module, each) for each in known if not each.startswith("__")}
        names[name] = {
            each: "module" if inspect.ismodule(value) else parameters_of(value)
            for each, value in values.items()
            if name == package or is_own(value, package) or name.endswith("_six")
        }
        names[name].update({each: "module" for each in children if each not in names[name]})
    return {"release": release_of(package), "names": names}


def release_of(package: str) -> str:
    return ".".join(importlib.import_module(package).__version__.split(".")[:2])


def entry(module: ModuleType, name: str, children: set[str], before: list[Any]) -> str:
    """One word of a module's line; `before` is what the older releases had under that name."""
    value = attribute(module, name)
    if value is MISSING or value is sys.modules.get(f"{module.__name__}.{name}", MISSING):
        return f"{name}/" if name in children or value is not MISSING else f"-{name}"
    if inspect.ismodule(value):
        return f"{name}>{value.__name__}"
    if name in children:
        return f"{name}!" if "module" in before else f"{name}?"
    parameters = parameters_of(value) if not name.startswith("_") else None
    flags = legacy_weights(value) if module.__name__.startswith("torchvision") else []
    if parameters is None:
        return f"{name}({','.join(['**', *flags])})" if flags else name
    old = {each for had in before if isinstance(had, list) for each in had}
    gone = sorted(
        f"-{each}" for each in old - {"*", *parameters} - {f.split("=")[0] for f in flags}
    )
    return f"{name}({','.join([*parameters, *gone, *flags])})"


def table(package: str, older: list[dict[str, Any]]) -> Iterator[str]:
    yield " ".join(["#", *(each["release"] for each in older)])
    for name, module, children in sorted(modules_of(package), key=lambda found: found[0]):
        had = [each["names"].get(name, {}) for each in older]
        listed = is_listed(name, module)
        old = {each for names in had for each in names}
        public = {each for each in dir(module) if not each.startswith("_")}
        words = [
            entry(module, each, children, [names.get(each) for names in had])
            for each in sorted(old | children | (public if listed else set()))
        ]
        if not listed:  # Only what has gone, and the way to other modules.
            words = [
                each for each in words if "-" in each or each[-1] in "/!" or f">{package}" in each
            ]
        if listed or any("-" in each for each in words) or children:
            yield " ".join([name, *([] if listed else ["*"]), *words])


def main() -> None:
    command, package, *paths = sys.argv[1:]
    warnings.simplefilter("ignore")
    older = []
    for path in paths:
        with open(path, encoding="utf-8") as file:
            older.append(json.load(file))
    with contextlib.redirect_stdout(sys.stderr):
        text = json.dumps(dump(package)) if command == "dump" else "\n".join(table(package, older))
    print(text)


if __name__ == "__main__":
    main()
