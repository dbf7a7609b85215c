"""`convert_layer`: runs the user's function on copies of live layers, and notes the call."""

from __future__ import annotations

from typing import Any

from irtool._editing.constructors import literal
from irtool._editing.rebuild import Rebuild
from irtool._editing.session import Session
from irtool._errors import ArgumentTypeError, EditError


def convert(
    session: Session, scope: int, paths: list[str], function: Any, settings: dict[str, Any]
) -> None:
    live, core = session.live, session.core
    if live is None:
        raise EditError("a tree from `load` has no live layers to convert: use `set_layer`")
    framework, supplied = live.framework, session.supply(function)
    for name, value in settings.items():
        if literal(value) is None:
            raise ArgumentTypeError(f"`{name}` must be a constant, not {type(value).__name__}")
    old = [live.objects[core.at(scope, path)] for path in paths]
    names = [each for layer in old for each in framework.own_names(layer)]
    try:
        made = function(*(Rebuild(live, None).run(layer) for layer in old), **settings)
    except Exception as error:
        raise EditError(
            f"`{paths[0]}` cannot be converted: {type(error).__name__}: {error}"
        ) from error
    finally:
        for tensor, own_name in names:
            framework.rename(tensor, own_name)
    layers = list(made) if len(paths) > 1 and isinstance(made, (tuple, list)) else [made]
    if len(layers) != len(paths) or not all(isinstance(each, framework.base) for each in layers):
        raise EditError(f"the function must return a layer for each of {', '.join(paths)}")
    text = "".join(f", {name}={literal(value)}" for name, value in settings.items())
    core.convert_layers(scope, paths, supplied, text, list(map(live.key, layers)))
