"""A model as the command line names it: `model.py`, `model.py:Net(8)` or `package.module:Net`."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
import sys
from pathlib import Path
from typing import Any, Callable

from .._common import places
from .._common.failures import Failure
from .._frameworks import FRAMEWORKS, framework_of_network, imported_frameworks
from .._frameworks.base import Framework
from .importing import Importer, imports_of


def _split(named: str) -> tuple[str, str]:
    found = re.match(r"(.*?\.py)(?::(.*))?$", named, re.DOTALL)
    if found and (Path(found[1]).exists() or ":" not in found[1]):
        return found[1], found[2] or ""
    where, _, expression = named.partition(":")
    if where.endswith((".cpp", ".cc", ".cxx", ".cu", ".h", ".hpp")):
        raise Failure(f"{where}: only Python models can be run")
    if not all(part.isidentifier() for part in where.split(".")):
        raise Failure(
            f"`{named}` names no model: give model.py, model.py:Net or package.module:Net"
        )
    return where, expression


class Model:
    def __init__(
        self, named: str, rewrite: Callable[[str], str | None], prepare: Callable[[Framework], None]
    ) -> None:
        """`prepare` gets each framework before the model's code can use it."""
        self.where, self._expression = _split(named)
        self.importer = Importer(rewrite, lambda package: prepare(FRAMEWORKS[package]()))
        self._imports: list[tuple[int, str]] = []
        sys.argv = [self.where]  # Configuration files often parse it when they are imported.
        if self.where.endswith(".py"):
            try:
                source = Path(self.where).read_bytes()
            except OSError as error:
                raise Failure(f"cannot read {self.where}: {error.strerror}") from None
            self._imports = imports_of(ast.parse(source, self._path))

    @property
    def _path(self) -> str:
        return str(Path(self.where).resolve())

    def load(self) -> None:
        if self.where.endswith(".py"):
            self.module = self.importer.by_path(Path(self._path), self._imports)
        else:
            self.module = self.importer.by_name(self.where)

    def build(self, device: str, seed: int) -> tuple[Framework, Any]:
        """A new network on that device."""
        # The file may have chosen another device when it was imported.
        for each in imported_frameworks():
            with contextlib.suppress(Failure):
                each.select(each.choose(device))
            each.warm_up()
            each.seed(seed)
        expression = self._expression or self._only_network()
        network = self._evaluate(expression)
        if isinstance(network, type) or (
            callable(network) and framework_of_network(network) is None
        ):
            try:
                inspect.signature(network).bind()
            except TypeError as error:
                raise Failure(
                    f"`{expression}` cannot be built ({error}): give its arguments, "
                    f"as in '{self.where}:{expression}(...)'"
                ) from None
            network = network()
        framework = framework_of_network(network)
        if framework is None:
            raise Failure(
                f"`{expression}` gives a {type(network).__name__}, not a Cell or a Module"
            )
        framework.select(framework.choose(device))
        framework.place(network)
        return framework, network

    def _evaluate(self, expression: str) -> Any:
        try:
            code = compile(expression.strip(), "<model>", "eval")
        except SyntaxError as error:
            raise Failure(f"`{expression}` is not a name or a call: {error.msg}") from None
        name = code.co_names[0] if code.co_names else ""
        if not hasattr(self.module, name):
            raise Failure(f"{self.where} has no `{name}`; {self._listing()}")
        # A lazy module, such as `transformers`, makes its names only when it is asked for them.
        lazy = {n: getattr(self.module, n) for n in code.co_names if hasattr(self.module, n)}
        return eval(code, {**vars(self.module), **lazy})

    def _networks(self) -> list[str]:
        return [
            name
            for name, value in vars(self.module).items()
            if isinstance(value, type)
            and (value.__module__, value.__name__) == (self.module.__name__, name)
            and framework_of_network(value) is not None
        ]

    def _listing(self) -> str:
        names = self._networks()
        return f"its networks are {', '.join(names)}" if names else "it defines no network"

    def _only_network(self) -> str:
        """The one that no other is built from, directly or through the file's functions."""
        names = self._networks()
        mentions = {
            node.name: {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            for node in (
                ast.parse(places.text_on_disk(str(self.module.__file__))).body if names else ()
            )
            if isinstance(node, (ast.ClassDef, ast.FunctionDef))
        }
        parts: set[str] = set()
        for name in names:
            reached = [name]
            for each in reached:
                reached.extend(mentions.get(each, set()).difference(reached))
            parts.update(reached[1:])
        tops = [name for name in names if name not in parts]
        if len(tops) != 1:
            raise Failure(f"name the network to load, as in {self.where}:NAME; {self._listing()}")
        return tops[0]
