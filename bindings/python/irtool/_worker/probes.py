"""Puts calls that report to a Recording around the drawn expressions and tests of a file."""

from __future__ import annotations

import ast
import re
from typing import Any


def squeezed(text: str) -> str:
    return re.sub(r"[\s()]", "", text)


class Probes(ast.NodeTransformer):
    """`sites` has the spans of the expressions, and the lines of the branches."""

    def __init__(self, file: int, text: str, sites: set[Any]) -> None:
        self._file = file
        self._text = text
        self._sites = sites

    def _note_choice(self, branch: Any) -> None:
        clauses = [branch]
        for clause in clauses if isinstance(branch, ast.If) else ():
            rest = clause.orelse
            if rest and isinstance(rest[0], ast.If) and rest[0].col_offset == branch.col_offset:
                clauses.append(rest[0])
        tests = tuple(squeezed(ast.get_source_segment(self._text, c.test) or "") for c in clauses)
        key = (
            self._file,
            branch.lineno,
            branch.col_offset if isinstance(branch, ast.IfExp) else None,
        )
        for index, clause in enumerate(clauses):
            call: Any = ast.parse(
                f"_irtool_choose({key}, {tests}, {index}, None)", mode="eval"
            ).body
            for part in ast.walk(call):
                part.lineno = part.end_lineno = branch.lineno  # type: ignore[attr-defined]
                part.col_offset = part.end_col_offset = 0  # type: ignore[attr-defined]
            call.args[-1], clause.test, clause.is_noted = clause.test, call, True

    def visit(self, node: Any) -> Any:
        is_branch = isinstance(node, (ast.If, ast.IfExp)) and not hasattr(node, "is_noted")
        if is_branch and (self._file, node.lineno) in self._sites:
            self._note_choice(node)
        fields = ("lineno", "col_offset", "end_lineno", "end_col_offset")
        site = (self._file, *(getattr(node, field, None) for field in fields))
        self.generic_visit(node)
        if site not in self._sites:
            return node

        def noted(value: str) -> Any:
            statement = ast.parse(f"_irtool_leave(_irtool_enter({site}), {value})").body[0]
            for part in ast.walk(statement):
                ast.copy_location(part, node)
            return statement

        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            return [node, noted(node.target.id)]
        if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            return node
        call = noted("None").value
        call.args[1] = node
        return call
