"""Divides a function into the pieces that run whole or not at all, and says which have run."""

from __future__ import annotations

import ast
import functools
import itertools
from collections import Counter
from typing import Any

from .tracing import Step

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CHOICES = {ast.If: "test", ast.While: "test", ast.IfExp: "test", ast.For: "iter"}
_WITHOUT_EFFECT = ("ctx", "annotation", "returns", "type_comment", "kind")


class Piece:
    """A statement without its blocks, a condition, or an operand that may be passed over."""

    def __init__(self, line: int, node: Any = None, parent: Piece | None = None) -> None:
        self.line = line
        self.node = node
        self.parent = parent
        self.meaning = ""  # The same for any layout, comments and annotations.
        self.reads: set[str] = set()  # As `name`, `.name` or `self.name`; `*` is any name.
        self.binds: set[str] = set()  # The variables that its statement assigns.
        self.arms: list[Piece] = []  # For a condition: what it decides on.
        self.is_certain = False  # It runs whenever its parent does.

    def has_run(self, steps: list[Step]) -> bool:
        if self.node is None:
            return _all_ran([step for step in steps if step.line == self.line])
        if self.parent is None:
            return any(step.ran for step in steps)
        if self.is_certain:
            return self.parent.has_run(steps)
        if not any(step.span for step in steps):
            return self.parent.has_run(steps) and self._has_run_by_lines(self.parent, steps)
        node = self.node
        begin, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return any(
            step.ran and step.span and begin <= step.span[0] and step.span[1] <= end
            for step in steps
            # A jump may carry the place of the operand that it jumps over.
            if not isinstance(node, ast.expr) or step.operation.startswith(("LOAD", "BUILD"))
        )

    def _has_run_by_lines(self, parent: Piece, steps: list[Step]) -> bool:
        """Before Python 3.11, an instruction has no columns."""
        if not isinstance(self.node, ast.expr) and self.line > parent.line:
            lines = _lines(self.node)
            return any(step.ran and step.starts_line and step.line in lines for step in steps)
        whole = self
        while isinstance(whole.node, ast.expr) and whole.parent is not None:
            whole = whole.parent
        lines = _lines(whole.node)
        loads = [s for s in steps if s.line in lines and s.operation.startswith("LOAD")]
        present = Counter(step.operand for step in loads)
        idle = Counter(step.operand for step in loads if not step.ran)
        # Had it not run, all of its own loads would be among the idle ones.
        return _all_ran(loads) or any(
            idle[operand] < count <= present[operand]
            for operand, count in Counter(_operands(self.node)).items()
        )


def _all_ran(steps: list[Step]) -> bool:
    loads = [step for step in steps if step.operation.startswith("LOAD")]
    return all(step.ran for step in loads) if loads else any(step.ran for step in steps)


def _lines(node: ast.AST) -> range:
    numbers = [each.lineno for each in ast.walk(node) if hasattr(each, "lineno")]
    return range(min(numbers), max(numbers) + 1)


def _operands(node: ast.AST) -> list[str]:
    """Names and constants that it loads. The compiler may fold others away."""
    found, pending = [], [node]
    for each in pending:
        if isinstance(each, (ast.Name, ast.Attribute)) and isinstance(each.ctx, ast.Load):
            found.append(each.id if isinstance(each, ast.Name) else each.attr)
        elif _is_constant(each):
            found.append(repr(ast.literal_eval(each)))
        if any(isinstance(part, ast.Name) for part in ast.walk(each)):
            pending.extend(ast.iter_child_nodes(each))
    return found


def _is_constant(node: ast.AST) -> bool:
    return type(node).__name__ in ("Constant", "Num", "Str", "NameConstant")


def _does_nothing(node: Any) -> bool:
    return (
        isinstance(node, (ast.Pass, ast.Global, ast.Nonlocal))
        or (isinstance(node, ast.Expr) and _is_constant(node.value))
        or (isinstance(node, ast.AnnAssign) and node.value is None)
    )


def _may_be_passed_over(node: Any, field: str, index: int, child: Any) -> bool:
    if isinstance(child, (ast.stmt, ast.ExceptHandler)) or field in ("guard", "ifs"):
        return True
    if isinstance(node, (ast.IfExp, ast.Lambda)):
        return field in ("body", "orelse")
    if isinstance(node, _COMPREHENSIONS):
        return field != "generators"
    if isinstance(node, ast.comprehension):
        return field == "iter"
    return (
        isinstance(node, (ast.BoolOp, ast.Compare))
        and field in ("values", "comparators")
        and index > 0
    )


def _reads(node: Any) -> set[str]:
    def attribute(holder: Any, name: str) -> set[str]:
        return {f"{'self' if getattr(holder, 'id', '') == 'self' else ''}.{name}"}

    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return {"*" if node.id in ("globals", "eval") else node.id}
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return {node.target.id}
    if isinstance(node, ast.Attribute):
        return attribute(node.value, node.attr)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "getattr" and node.args[1:]:
        name = node.args[1]
        return attribute(node.args[0], ast.literal_eval(name) if _is_constant(name) else "*")
    return set()


def _bound(statement: Any) -> set[str]:
    """Empty if it stores anywhere else too."""
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return set()
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    parts = [part for target in targets for part in ast.walk(target)]
    if any(isinstance(part, (ast.Attribute, ast.Subscript)) for part in parts):
        return set()
    return {part.id for part in parts if isinstance(part, ast.Name)}


def _divide(root: Any) -> list[Piece]:
    pieces: list[Piece] = []
    pending: list[tuple[Any, Piece, str]] = [(root, Piece(getattr(root, "lineno", 1), root), "")]
    while pending:
        node, piece, nesting = pending.pop()
        if node is piece.node:
            pieces.append(piece)
            piece.meaning = nesting
        piece.meaning += f" {type(node).__name__}("
        piece.reads |= _reads(node)
        children = []
        arms: list[Piece] = []
        for field, value in ast.iter_fields(node):
            # A function's own name, and the defaults that it was made with, are not its doing.
            is_given = node is root and field == "name"
            if (
                field in _WITHOUT_EFFECT
                or is_given
                or (piece.parent is None and "defaults" in field)
            ):
                continue
            items = [
                v for v in (value if isinstance(value, list) else [value]) if not _does_nothing(v)
            ]
            for index, child in enumerate(items):
                if not isinstance(child, ast.AST):
                    piece.meaning += f"{field}={child!r},"
                    continue
                is_condition = _CHOICES.get(type(node)) == field
                if not is_condition and not _may_be_passed_over(node, field, index, child):
                    piece.meaning += f"{field},"
                    children.append((child, piece, nesting))
                    continue
                part: Any = child
                own = Piece(part.lineno, part, piece)
                own.is_certain = is_condition
                if isinstance(part, ast.expr):
                    piece.meaning += f"{field},"
                    own.binds, own.arms = piece.binds, arms if is_condition else piece.arms
                else:
                    own.binds = _bound(part)
                if index == 0 and field in ("body", "orelse"):
                    arms.append(own)
                step = "" if isinstance(node, ast.With) else f"/{type(node).__name__}.{field}"
                children.append((part, own, nesting + step))
        pending += reversed(children)
    return pieces


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> dict[tuple[int, str], list[Any]]:
    try:
        syntax = ast.parse(text)
    except (SyntaxError, ValueError):  # It is another Python's.
        return {}
    found: dict[tuple[int, str], list[Any]] = {(1, "<module>"): [syntax]}
    for node in ast.walk(syntax):
        if isinstance(node, _DEFINITIONS):
            line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((line, getattr(node, "name", "<lambda>")), []).append(node)
    return found


def from_source(text: str, line: int, name: str) -> list[Piece] | None:
    """In the order of the source. None unless the text has just one such function."""
    nodes = _definitions(text).get((line, name), []) if text else []
    return _divide(nodes[0]) if len(nodes) == 1 else None


def from_instructions(steps: list[Step]) -> list[Piece]:
    """One for each line, for a function whose source is gone."""
    pieces = []
    for line, group in itertools.groupby(sorted(steps, key=lambda s: s.line), lambda s: s.line):
        piece = Piece(line)
        for step in group:
            piece.meaning += f"{step.operation} {step.operand},"
            piece.reads |= {step.operand, f".{step.operand}"}
        pieces.append(piece)
    return pieces
