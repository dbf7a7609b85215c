"""What `replace` does about the old layer, whose weights would otherwise stay and never train."""

from __future__ import annotations

from typing import Any

from irtool._editing.session import Session, text_of


def has_weights(session: Session, layer: Any) -> bool:
    framework = session.live and session.live.framework
    return bool(framework and isinstance(layer, framework.base) and framework.tensors(layer))


def only_path_of(session: Session, scope: int, item: int) -> str | None:
    """The path of the layer that the item calls, if nothing else uses that layer."""
    core = session.core
    key = core.object(item)
    if core.is_slot(item) or not has_weights(session, session.object_of(key)):
        return None
    calls = [each for each in core.layer_calls(core.root()) if core.object(each) == key]
    for path, layer, is_wrapped, is_shared, _, reads in (
        core.layers(scope) if calls == [item] else ()
    ):
        if layer == key and not (is_wrapped or is_shared or reads):
            return str(path)
    return None


def shares_tensors(session: Session, one: Any, other: Any) -> bool:
    assert session.live is not None
    ids = [set(map(id, session.live.framework.tensors(each).values())) for each in (one, other)]
    return bool(ids[0] & ids[1])


def drop(session: Session, scope: int, path: str) -> None:
    session.core.set_layer(scope, path, text_of("nn.Identity()"))
