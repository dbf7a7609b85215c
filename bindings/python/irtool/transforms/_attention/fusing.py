"""`fuse_attention`."""

from __future__ import annotations

from typing import Any

from irtool import Error, Function, SymbolTree
from irtool.transforms import _layers
from irtool.transforms._attention.finding import Finder, Unfusable
from irtool.transforms._attention.writing import Writer
from irtool.transforms._result import Result, transforming


def fuse_attention(tree: SymbolTree) -> Result:
    """Turns hand-written attention into the fused call, with its scale, mask and dropout.

    It is left where its weights are returned or used, or where its scores are more than scaled,
    shifted and masked.
    """
    with transforming(tree, "fuse_attention", "hand-written attention") as result:
        parts = _layers.parts_for(tree)
        paths = {id(each.instance): each.path for each in reversed(tree.layers())}
        for function in tree.functions():
            _fuse_in(tree, function, paths.get(id(function.layer), "the network"), parts, result)
        if result and hasattr(parts, "is_on_ascend"):
            device = parts.ms.get_context("device_target")
            result.notes.append(
                "MindSpore has a fused kernel only on Ascend, for half precision with no mask or "
                "dropout"
                + ("" if parts.is_on_ascend() else f"; on this {device} nothing gets faster")
            )
    return result


def _fuse_in(tree: SymbolTree, function: Function, path: str, parts: Any, result: Result) -> None:
    finder = Finder(function)
    waiting = finder.softmaxes()
    places = [function.place(each) for each in waiting]  # As they are before the edits.
    done = 0
    while done < len(waiting):
        name = f"{path} ({places[done]})"
        try:
            with tree.transaction():
                attention = finder.attention_at(waiting[done])
                edited = function.replace(
                    Writer(function, finder.spellings, attention, parts).changes()
                )
        except (Unfusable, Error) as reason:
            result.left[name] = str(reason)
            done += 1
            continue
        result.changed.append(name)
        places = [p for p, call in zip(places, waiting) if call not in attention.trail.steps]
        function, finder = edited, Finder(edited)
        waiting = finder.softmaxes()[: len(places)]
