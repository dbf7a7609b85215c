"""What `SymbolTree.summary` gives."""

from __future__ import annotations

import html
import json
from typing import Any, Union

from irtool._editing import drawing
from irtool._errors import require

Shape = Union[str, "tuple[int | str, ...]", "list[int | str]", Any]


def shape_text(shape: Shape) -> str:
    """As `--shape` takes it."""
    if hasattr(shape, "shape") and hasattr(shape, "dtype"):
        return "x".join(map(str, shape.shape)) + ":" + str(shape.dtype).lower().split(".")[-1]
    require("shape", shape, str, tuple, list)
    return shape if isinstance(shape, str) else "x".join(map(str, shape)) + ":float32"


class Summary:
    """The table of `irtool show --shape`. Print it, or leave it as a notebook cell's value.

    Attributes:
        parameters: The total, or None if some are not known.
        macs: The multiply-adds: a number, text if a size has a name, or None.
        outputs: The shape of each tensor that the call gives, or None where it is not known.
        notes: Where the call must fail, or irtool lost track.
    """

    def __init__(self, packed: str, depth: int | str | None) -> None:
        table, self.notes = drawing.draw(packed, "text", depth)
        self._text = table.decode() + "".join(f"note: {note}\n" for note in self.notes)
        graph = json.loads(drawing.draw(packed, "json", 0)[0])
        self.parameters: int | None = graph["parameters"]
        self.macs: int | str | None = graph["macs"]
        self.outputs: list[tuple[int | str | None, ...] | None] | None = graph["outputs"] and [
            None if each["shape"] is None else tuple(each["shape"]) for each in graph["outputs"]
        ]

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>"
