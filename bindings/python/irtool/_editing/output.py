"""A network's edits as source: a diff, saved files, or the text of the root's file."""

from __future__ import annotations

import io
import os
import tempfile
import tokenize
import warnings
import weakref
from pathlib import Path
from typing import Any, NamedTuple

from irtool import _core
from irtool._editing import pretrained
from irtool._editing.live import is_installed
from irtool._editing.session import Session, portable_file
from irtool._errors import EditError, Error, FileError, translated

WEIGHTS = "weights.safetensors"


class _Change(NamedTuple):
    path: Path
    before: bytes
    after: bytes

    @property
    def is_new(self) -> bool:
        """A module of subclasses. Its path is a bare name."""
        return not self.before


def changes_of(session: Session, stands_apart: bool = False) -> list[_Change]:
    if session.live and "_irtool_class" in vars(type(session.live.root)):
        raise EditError(
            "this network came from `get_network()`, and source would lack its earlier edits: "
            "make all the edits on one tree"
        )
    with translated():
        files, problems = session.core.source(
            os.fsencode(portable_file(session.core)), stands_apart
        )
    if problems:
        raise EditError("source cannot say this edit: " + "; ".join(problems))
    return [_Change(Path(os.fsdecode(path)), before, after) for path, before, after, _ in files]


def _import_root(path: Path) -> Path:
    """The folder from which the file is imported: the parent of its topmost package."""
    return next(folder for folder in path.parents if not (folder / "__init__.py").exists())


class ModuleAtTheTime:
    """The module of subclasses for the edits so far. It is written only when it is needed."""

    def __init__(self, session: Session) -> None:
        self._session: Session | None = session
        self._module: dict[str, Any] = {}
        later = weakref.WeakMethod(self.__call__)
        session.before_edit.append(lambda: (later() or dict)())

    def __call__(self) -> dict[str, Any]:
        """Its text by its name, or why there is none."""
        session, self._session = self._session, None
        if session is not None:
            try:
                changes = changes_of(session, stands_apart=True)
                self._module = {"files": {str(each.path): each.after for each in changes}}
            except Error as error:
                self._module = {"problem": str(error)}
        return self._module


def code_of(core: _core.Session) -> str:
    with translated():
        root, original = core.root_file()
        files, problems = core.source(os.fsencode(portable_file(core)), False)
    for problem in problems:
        warnings.warn(f"the text lacks an edit: {problem}", stacklevel=3)
    unedited = original.decode(errors="surrogateescape")
    text = next(
        (edited for path, before, _, edited in files if path == root or not before), unedited
    )
    return text + "".join(f"\n# Not in this text: {' '.join(each.split())}\n" for each in problems)


def diff_of(session: Session) -> str:
    parts = []
    for path, before, after in changes_of(session):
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


def save(session: Session, folder: Path | None, network: Any) -> list[str]:
    """With a network, also its weights. A later call may replace what an earlier one wrote."""
    is_pretrained = pretrained.is_one(network)
    changes = changes_of(session, stands_apart=is_pretrained)
    if folder is None:
        _require_unchanged(changes, session.written)
    root, source = session.core.root_file()
    is_own = root and not is_installed(os.fsdecode(root)) and os.path.isfile(root)
    has_root = any(os.fsencode(each.path) == root for each in changes)
    if network is not None and is_own and not has_root and not is_pretrained:
        changes.append(
            _Change(Path(os.fsdecode(root)), source, Path(os.fsdecode(root)).read_bytes())
        )
    files = (
        {each.path: each.after for each in changes} if folder is None else _under(folder, changes)
    )
    if folder is not None and is_pretrained:
        files = pretrained.with_configuration(network, folder, files, WEIGHTS)
    if folder is None or network is None or session.live is None:
        write(files)
        session.written.update({str(path): after for path, after in files.items()})
        return list(map(str, files))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            session.live.framework.write_checkpoint(network, os.path.join(scratch, WEIGHTS))
            write(files)
            os.replace(os.path.join(scratch, WEIGHTS), folder / WEIGHTS)
    except Error:
        raise
    except Exception as error:
        raise FileError(f"cannot write {folder / WEIGHTS}: {error}") from error
    return [*map(str, files), str(folder / WEIGHTS)]


def _require_unchanged(changes: list[_Change], saved: dict[str, bytes]) -> None:
    for change in changes:
        path, before, after = change
        if change.is_new:
            raise EditError(
                f"the edits go into a new module, {path}, and not into an installed package: "
                "give `save` a folder"
            )
        if not path.is_file() or path.read_bytes() not in (before, after, saved.get(str(path))):
            raise EditError(f"{path} has changed since it was read, so nothing was written")


def _under(folder: Path, changes: list[_Change]) -> dict[Path, bytes]:
    """Files of different folders keep their places relative to each other."""
    roots = [_import_root(each.path) for each in changes if not each.is_new]
    top = os.path.commonpath(roots or [Path("/")])
    return {
        folder / (each.path if each.is_new else each.path.relative_to(top)): each.after
        for each in changes
    }


def write(files: dict[Path, bytes]) -> None:
    """All of them, or none."""
    with translated():
        _core.write_files([(os.fsencode(path), contents) for path, contents in files.items()])


def encoded(code: str) -> bytes:
    """The text in the encoding that it declares."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(code.encode("ascii", "replace")).readline)
    return code.encode(encoding)
