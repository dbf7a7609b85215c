"""`Function`: the source of one function that one instance runs, for edits that need its syntax."""

from __future__ import annotations

import ast
import functools
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from irtool import _core
from irtool._editing.session import Session
from irtool._errors import EditError, translated


class Function:
    """A function as Python's `ast` sees it, with irtool's answers about its names.

    Get one from `SymbolTree.functions`. Every node that you give it must be from its `syntax`.
    """

    def __init__(self, session: Session, text: _core.FunctionText) -> None:
        self._session = session
        self._core = text
        self._source = text.text().encode()

    def __repr__(self) -> str:
        return f"<Function {self.syntax.name} at {self.place(self.syntax)}>"

    @functools.cached_property
    def syntax(self) -> ast.FunctionDef:
        """Its definition, as edited."""
        first: Any = ast.parse(self._source.decode()).body[0]
        definition: ast.FunctionDef = first if hasattr(first, "args") else first.body[0]
        return definition

    @property
    def layer(self) -> Any:
        """The live layer that runs it; None in a tree from `load`."""
        return self._session.object_of(self._core.layer())

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node that holds this one; None for the definition."""
        return self._parents.get(node)

    def place(self, node: ast.AST) -> str:
        """Such as `"net.py, line 12"`."""
        name = os.path.basename(os.fsdecode(self._core.path()))
        return f"{name}, line {self._core.line(self._span(node)[0])}"

    def text(self, node: ast.AST, replacing: Mapping[Any, str] | None = None) -> str:
        """Its source, with other text for some of the nodes in it."""
        begin, end = self._span(node)
        parts = []
        for (first, last), text in sorted((self._span(k), v) for k, v in (replacing or {}).items()):
            parts += [self._source[begin:first].decode(), text]
            begin = last
        return "".join([*parts, self._source[begin:end].decode()])

    def providers(self, name: ast.Name) -> list[ast.AST]:
        """The targets and parameters whose value a name may read. A global has none."""
        with translated():
            found = self._core.providers(self._span(name))
        return [self._names.get(each, self.syntax) for each in found]

    def users(self, binding: ast.Name | ast.arg) -> list[ast.AST]:
        """The names that may read a target or a parameter. The `x` of `x += 1` is both."""
        with translated():
            found = self._core.users(self._span(binding)[0])
        return [self._names.get(each, self.syntax) for each in found]

    def value_of(self, expression: ast.expr) -> Any:
        """The live module, function, layer or setting that an expression names, or else None."""
        with translated():
            value = self._session.object_of(self._core.object(self._span(expression)))
        live = self._session.live
        if value is not None or live is None or not isinstance(expression, ast.Attribute):
            return value
        owner = self.value_of(expression.value)
        value = None if owner is None else live.attribute_of(owner, expression.attr)
        # A layer that the core does not name is wrapped, or is not the only one.
        return None if isinstance(value, live.framework.base) else value

    def called(self, call: ast.Call) -> Function | None:
        """The function that a call surely runs, if it has source."""
        with translated():
            text = self._session.core.called(self._core, self._span(call))
        return None if text is None else Function(self._session, text)

    def is_pure(self, expression: ast.expr) -> bool:
        """Whether it only computes, so that it may run later, or twice."""
        with translated():
            return self._core.is_pure(self._span(expression))

    def spell(self, definition: Any) -> str:
        """How new code here names a function or a class. The file gets what that needs."""
        with self._session.edit() as core:
            return core.spell(self._core, self._session.supply(definition))

    def replace(self, changes: Mapping[Any, Sequence[str]]) -> Function:
        """Puts lines of source in the place of some statements, and returns the new function.

        A statement with no lines is removed. Its comments stay.
        """
        if any(statement not in self._parents for statement in changes):
            raise EditError("a statement is not from this function's `syntax`")
        rows = sorted((self._span(statement), list(lines)) for statement, lines in changes.items())
        with self._session.edit() as core:
            return Function(self._session, core.replace_statements(self._core, rows))

    @functools.cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        nodes = ast.walk(self.syntax)
        return {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    @functools.cached_property
    def _names(self) -> dict[int, ast.AST]:
        names = (node for node in self._parents if isinstance(node, (ast.Name, ast.arg)))
        return {self._span(name)[0]: name for name in names}

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, 0, *itertools.accumulate(map(len, self._source.splitlines(keepends=True)))]

    def _span(self, node: Any) -> tuple[int, int]:
        starts = self._line_starts
        return starts[node.lineno] + node.col_offset, starts[node.end_lineno] + node.end_col_offset
