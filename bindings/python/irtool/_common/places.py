"""Places in the user's source, as messages show them."""

from __future__ import annotations

import difflib
import linecache
import os
import sysconfig
import tokenize
from collections.abc import Iterable

_OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__))) + os.sep
_LIBRARIES = {"torch", "torch_npu", "mindspore", "numpy", "pytest", "_pytest", "pluggy"}

# The files that were imported with the passes applied, and their new text.
rewritten: dict[str, str] = {}


def installed_package(path: str) -> str | None:
    """The installed package that a file is part of. Empty for the standard library."""
    parts = path.split(os.sep)
    for index, part in enumerate(parts[:-1]):
        if part in ("site-packages", "dist-packages"):
            return parts[index + 1]
    return "" if path.startswith(sysconfig.get_path("stdlib") + os.sep) else None


def is_model_code(path: str) -> bool:
    """Whether a file is neither Python's, nor a framework's, nor irtool's."""
    return (
        installed_package(path) not in ("", *_LIBRARIES)
        and not path.startswith(_OWN_FOLDER)
        and (os.path.isfile(path) or path in linecache.cache)
    )


def innermost(frames: Iterable[tuple[str, int]]) -> tuple[str, int] | None:
    """Of frames from the outermost inwards, the last that is the user's own, or else a model's."""
    found = [frame for frame in frames if is_model_code(frame[0])]
    own = [frame for frame in found if installed_package(frame[0]) is None]
    return (own or found)[-1] if found else None


def text_on_disk(path: str) -> str:
    with tokenize.open(path) as file:
        return file.read()


def short_path(path: str) -> str:
    relative = os.path.relpath(path)
    return path if relative.startswith(os.pardir) else relative


def line_on_disk(path: str, line: int) -> int:
    if path not in rewritten:
        return line
    matcher = difflib.SequenceMatcher(
        None, text_on_disk(path).split("\n"), rewritten[path].split("\n"), autojunk=False
    )
    for _, begin, end, new_begin, new_end in matcher.get_opcodes():
        if new_begin < line <= new_end:
            return min(begin + line - new_begin, max(end, begin + 1))
    return line


def name_of(path: str, line: int) -> str:
    """`model.py:12`, counted in the file that the user can open."""
    return f"{short_path(path)}:{line_on_disk(path, line)}"


def quote(place: tuple[str, int] | None, message: str) -> str:
    """The message, with the place before it and its source line under it."""
    if place is None:
        return message
    return f"{name_of(*place)}: {message}\n    {linecache.getline(*place).strip()[:160]}"
