"""A network's edits as source: a diff, saved files, or the text of the root's file."""

from __future__ import annotations

import io
import os
import tokenize
import warnings
from pathlib import Path
from typing import NamedTuple

from irtool import _core
from irtool._editing.live import is_installed
from irtool._errors import EditError, translated


class _Change(NamedTuple):
    path: Path
    before: bytes
    after: bytes


def _changes(core: _core.Session) -> list[_Change]:
    with translated():
        files, problems = core.source()
    if problems:
        raise EditError("source cannot say this edit: " + "; ".join(problems))
    return [_Change(Path(os.fsdecode(path)), before, after) for path, before, after, _ in files]


def _import_root(path: Path) -> Path:
    """The folder from which the file is imported: the parent of its topmost package."""
    return next(folder for folder in path.parents if not (folder / "__init__.py").exists())


def code_of(core: _core.Session) -> str:
    with translated():
        root, original = core.root_file()
        files, problems = core.source()
    for problem in problems:
        warnings.warn(f"the text lacks an edit: {problem}", stacklevel=3)
    unedited = original.decode(errors="surrogateescape")
    text = next((edited for path, _, _, edited in files if path == root), unedited)
    return text + "".join(f"\n# Not in this text: {' '.join(each.split())}\n" for each in problems)


def diff_of(core: _core.Session) -> str:
    parts = []
    for path, before, after in _changes(core):
        real, here = path.resolve(), Path.cwd().resolve()
        shown = (
            real.relative_to(here)
            if real.is_relative_to(here)
            else path.relative_to(_import_root(path))
        )
        encoding, _ = tokenize.detect_encoding(io.BytesIO(before).readline)
        patch = _core.unified_diff(os.fsencode(shown), before, after)
        parts.append(patch.decode(encoding.removesuffix("-sig"), "surrogateescape"))
    return "".join(parts)


def save(core: _core.Session, folder: Path | None, saved: dict[str, bytes]) -> list[str]:
    """`saved` holds what earlier calls wrote, which a later one may replace."""
    changes = _changes(core)
    for path, before, after in changes if folder is None else ():
        if is_installed(str(path)):
            raise EditError(f"{path} is part of an installed package: give `save` a folder")
        if not path.is_file() or path.read_bytes() not in (before, after, saved.get(str(path))):
            raise EditError(f"{path} has changed since it was read, so nothing was written")
    # Files of different folders keep their places relative to each other.
    top = os.path.commonpath([_import_root(path) for path, _, _ in changes] or [Path("/")])
    files = {
        path if folder is None else folder / path.relative_to(top): after
        for path, _, after in changes
    }
    write(files)
    saved.update({str(path): after for path, after in files.items()})
    return list(map(str, files))


def write(files: dict[Path, bytes]) -> None:
    """All of them, or none."""
    with translated():
        _core.write_files([(os.fsencode(path), contents) for path, contents in files.items()])


def encoded(code: str) -> bytes:
    """The text in the encoding that it declares."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(code.encode("ascii", "replace")).readline)
    return code.encode(encoding)
