"""Imports a model's file with its neighbours, perhaps rewritten, and leaves no bytecode behind."""

from __future__ import annotations

import ast
import importlib
import importlib.abc
import importlib.util
import linecache
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from .._common import places
from .._common.failures import Failure
from .._frameworks import FRAMEWORKS


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, importer: Importer) -> None:
        super().__init__(name, path)
        self._importer = importer

    def set_data(self, *arguments: Any, **keywords: Any) -> None:
        """Writes no `__pycache__`."""

    def get_code(self, fullname: str) -> Any:
        path = self.path
        text = self._importer.rewrite(path)
        if text is None and places.installed_package(path) is not None:
            return super().get_code(fullname)
        if text is None:
            # Cached bytecode misses an edit that keeps the file's size and second.
            return self.source_to_code(self.get_data(path), path)
        places.rewritten[path] = text
        # Graph mode reads source through this cache, where an entry without a time never expires.
        linecache.cache[path] = (len(text), None, re.findall(r"[^\n]*\n", text + "\n"), path)
        return compile(text, path, "exec", dont_inherit=True)


class _FrameworkLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, then: Callable[[str], None]) -> None:
        super().__init__(name, path)
        self._then = then

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._then(self.name)


def imports_of(syntax: ast.AST) -> list[tuple[int, str]]:
    """The level and first name of each import."""
    found = []
    for node in ast.walk(syntax):
        if isinstance(node, ast.Import):
            found += [(0, alias.name.partition(".")[0]) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            found.append((node.level, (node.module or "").partition(".")[0]))
    return found


def _is_taken(name: str) -> bool:
    return name in sys.modules or importlib.util.find_spec(name) is not None


def _is_settled(name: str) -> bool:
    """Whether a module of that name is imported already, or is Python's or an installed one."""
    spec = None if name in sys.modules else importlib.util.find_spec(name)
    if spec is None:
        return name in sys.modules
    place = next(iter(spec.submodule_search_locations or ()), spec.origin or "")
    return (
        not os.path.exists(place) or places.installed_package(os.path.join(place, "")) is not None
    )


def _holds(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").exists() or any((folder / name).rglob("*.py"))


class Importer(importlib.abc.MetaPathFinder):
    """`rewrite` gives a file's new text, or None to take it as it is.

    `on_framework` gets a framework's name as soon as it is imported, before any code can use it.
    """

    def __init__(
        self, rewrite: Callable[[str], str | None], on_framework: Callable[[str], None]
    ) -> None:
        self.rewrite = rewrite
        self._on_framework = on_framework
        self._package = ""  # The model's own, which may be an installed one.
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path, target)
        if spec is not None and spec.origin and isinstance(spec.loader, SourceFileLoader):
            package = fullname.partition(".")[0]
            is_users = package == self._package or places.installed_package(spec.origin) is None
            if fullname in FRAMEWORKS:
                spec.loader = _FrameworkLoader(fullname, spec.origin, self._on_framework)
            elif is_users and places.is_model_code(spec.origin):
                spec.loader = _Loader(fullname, spec.origin, self)
        return spec

    def by_name(self, name: str) -> ModuleType:
        sys.path.insert(0, os.getcwd())
        self._package = name.partition(".")[0]
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            raise Failure(f"there is no file or module `{name}` for {sys.executable}") from None

    def by_path(self, path: Path, imports: list[tuple[int, str]]) -> ModuleType:
        """Its package reaches up as far as `__init__.py` files and its relative imports do."""
        depth = min(max((level for level, _ in imports), default=0), len(path.parents) - 1)
        while depth < len(path.parents) - 1 and (path.parents[depth] / "__init__.py").exists():
            depth += 1
        parts = [*path.parts[len(path.parts) - depth - 1 : -1], path.stem]
        top = path.parents[depth - 1] if depth else path
        name = parts[0].replace(".", "_")
        if _is_taken(name) and not self._finds(name, top):
            name = f"_model_{name}"
        self._package = name

        # As for a script, unless its package is installed.
        if places.installed_package(str(path)) is None:
            sys.path[:0] = [str(top.parent)]
            sys.path.insert(len(sys.path) if depth else 0, str(path.parent))
            sys.path.append(os.getcwd())
        # A copy of a project must not import the original that the working directory holds.
        for first in (first for level, first in imports if level == 0 and first):
            holders = () if _is_settled(first) else (f for f in path.parents if _holds(f, first))
            holder = next(iter(holders), None)
            if holder is not None and not self._finds(first, holder / first):
                sys.path.insert(1 if _is_taken(first) else len(sys.path), str(holder))
        if depth:
            self._execute(name, top / "__init__.py")
            importlib.import_module(".".join([name, *parts[1:-1]]))
            name = ".".join([name, *parts[1:-1], path.stem.replace(".", "_")])
        if path.stem == "__init__":
            name = name.rpartition(".")[0]
        return self._execute(name, path)

    @staticmethod
    def _finds(name: str, top: Path) -> bool:
        """Whether importing the name would give that very file or folder."""
        try:
            spec = importlib.util.find_spec(name)
        except ValueError:
            return False
        found = [spec.origin, *list(spec.submodule_search_locations or ())[:1]] if spec else []
        return str(top) in found or f"{top}.py" in found

    def _execute(self, name: str, path: Path) -> ModuleType:
        if name not in sys.modules:
            loader = _Loader(name, str(path), self)
            spec = importlib.util.spec_from_file_location(name, str(path), loader=loader)
            assert spec is not None
            sys.modules[name] = importlib.util.module_from_spec(spec)
            parent, _, last = name.rpartition(".")
            if parent:
                setattr(sys.modules[parent], last, sys.modules[name])
            if path.exists():  # A folder without `__init__.py` is a package too.
                loader.exec_module(sys.modules[name])
        return sys.modules[name]
