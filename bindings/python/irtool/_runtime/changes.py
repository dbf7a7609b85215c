"""Which lines differ between two versions of a model, and which lines have run."""

from __future__ import annotations

import ast
import difflib
import dis
import inspect
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType
from typing import Any, Callable, NamedTuple

from . import places


class Passage(NamedTuple):
    """A file or a function, which has a counterpart on the other side."""

    path: str
    first_line: int
    text: str


def methods_of(layers: dict[str, Any]) -> dict[Any, Passage]:
    """The methods that a call may run, by layer and name."""
    by_class: dict[type, dict[str, Passage]] = {}
    for cls in {type(layer) for layer in layers.values()}:
        by_class[cls] = {}
        for name, member in {
            k: v for base in cls.__mro__[::-1] for k, v in vars(base).items()
        }.items():
            if isinstance(member, FunctionType) and name != "__init__":
                code = inspect.unwrap(member).__code__
                if places.installed_package(code.co_filename) is None and places.is_model_code(
                    code.co_filename
                ):
                    lines, first = inspect.getsourcelines(code)
                    by_class[cls][name] = Passage(code.co_filename, first, "".join(lines))
    return {
        (path, name): passage
        for path, layer in layers.items()
        for name, passage in by_class[type(layer)].items()
    }


def _meanings(passage: Passage) -> dict[int, str]:
    """What stands on each line that can run, whatever its comments and spacing."""
    text = textwrap.dedent(passage.text)
    try:
        syntax = ast.parse(text)
        codes = [compile(syntax, passage.path, "exec", dont_inherit=True)]
    except SyntaxError:  # It is another Python's, or a method that cannot stand alone.
        return {}
    for code in codes:
        codes.extend(each for each in code.co_consts if isinstance(each, CodeType))
    runnable = {line for code in codes for _, line in dis.findlinestarts(code)}
    meanings: dict[int, str] = {}
    pending: list[tuple[ast.AST, int]] = [(syntax, 1)]
    while pending:
        node, line = pending.pop()
        if getattr(node, "lineno", -1) in runnable:
            line = node.lineno  # type: ignore[attr-defined]
        plain = [v for _, v in ast.iter_fields(node) if not isinstance(v, (ast.AST, list))]
        if not isinstance(node, ast.Module):
            number = line + passage.first_line - 1
            meanings[number] = meanings.get(number, "") + f"{type(node).__name__}{plain}"
        pending += [(child, line) for child in reversed(list(ast.iter_child_nodes(node)))]
    return dict(sorted(meanings.items()))


def changed_lines(
    old: dict[Any, Passage], new: dict[Any, Passage]
) -> tuple[set[tuple[str, int]], set[tuple[str, int]]]:
    """Those to look for on each side. A change is NEW's, unless it is a removal or in no file."""
    old_lines: set[tuple[str, int]] = set()
    new_lines: set[tuple[str, int]] = set()
    for before, after in {(old[key], new[key]) for key in old.keys() & new.keys()}:
        if before.text == after.text:
            continue
        first, second = _meanings(before), _meanings(after)
        matcher = difflib.SequenceMatcher(None, [*first.values()], [*second.values()], False)
        for tag, begin, end, new_begin, new_end in matcher.get_opcodes():
            if tag == "delete" or (tag == "replace" and before[:2] == after[:2]):
                old_lines.update((before.path, line) for line in [*first][begin:end])
            if tag != "equal":
                new_lines.update((after.path, line) for line in [*second][new_begin:new_end])
    return old_lines, new_lines


@contextmanager
def watching(
    wanted: Callable[[str], bool], note: Callable[[tuple[str, int]], object]
) -> Iterator[None]:
    """Notes each line that this thread runs in the wanted files."""
    known: dict[str, bool] = {}

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            note((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, _event: str, _: Any) -> Any:
        path = frame.f_code.co_filename
        if path not in known:
            known[path] = wanted(path)
        return on_line if known[path] else None

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)
