"""What a transform did, and the frame that each one runs in."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from irtool import SymbolTree
from irtool._errors import EditError, require

_MOST_SHOWN = 4


@dataclass(repr=False)
class Result:
    """True if something changed. It prints as a summary.

    Attributes:
        name: That of the transform.
        changed: The paths of the layers that it changed.
        left: Why it left each of the others that it might have changed, by path.
        notes: What else you should know.
    """

    name: str
    changed: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.changed)

    def __repr__(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for path, reason in self.left.items():
            by_reason.setdefault(reason, []).append(path)
        lines = [f"{self.name} changed {_listed(self.changed) or 'nothing'}"]
        lines += [f"  left {_listed(paths)}: {reason}" for reason, paths in by_reason.items()]
        return "\n".join([*lines, *(f"  note: {note}" for note in self.notes)])


def _listed(paths: list[str]) -> str:
    more = len(paths) - _MOST_SHOWN
    return ", ".join(paths[:_MOST_SHOWN]) + (f" and {more} more" if more > 0 else "")


@contextmanager
def transforming(tree: SymbolTree, name: str, subject: str) -> Iterator[Result]:
    """`subject` is what the transform looks for, such as "BatchNorm"."""
    require("tree", tree, SymbolTree)
    if tree.get_origin_network() is None:
        raise EditError(f"`{name}` needs the live network: make the tree with `SymbolTree.create`")
    result = Result(name)
    with tree.transaction():
        yield result
    if not result.changed and not result.left:
        result.notes.append(f"it found no {subject}")
    if not result:
        warnings.warn(repr(result), stacklevel=4)
