"""Names the place where two networks first part."""

from __future__ import annotations

from typing import Callable

from .compare import Tolerance, differ
from .side import Event


def _layer(event: Event) -> str:
    name = (
        f"`{event.path}` ({event.class_name}" if event.path else f"the network ({event.class_name}"
    )
    return f"{name}, {event.place})" if event.place else f"{name})"


def _with_change(text: str, changes: list[str]) -> str:
    return f"{text}; the changed line {changes[0]} runs there" if changes else text


def in_values(old: list[Event], new: list[Event], tolerance: Tolerance) -> str:
    """By what goes into and out of the layers that both have. Empty if all of that agrees."""
    expected = {event[:3]: event for event in old}
    inside: list[Event] = []  # The layers that are running, from the outermost.
    agreed: Event | None = None
    since: list[Event] = []
    for event in new:
        since.append(event)
        if event[:3] in expected:
            if differ(expected[event[:3]].values, event.values, tolerance):
                break
            agreed, since = event, []
        inside = inside[:-1] if event.leaves else [*inside, event]
    else:
        return ""
    added = [each for each in since if each[:3] not in expected]
    dropped = old[old.index(expected[agreed[:3]]) + 1] if agreed is not None else None
    if added:
        text = f"at {_layer(added[0])}, which only NEW runs"
    elif dropped is not None and dropped[:3] not in {each[:3] for each in new}:
        text = f"at {_layer(dropped)}, which only OLD runs"
    else:
        text = f"in {_layer(inside[-1] if inside else event)}"
        if agreed is not None and agreed.leaves:
            text += f", after {_layer(agreed)}"
        if inside and not event.leaves:
            text += f", before {_layer(event)}"
    changes = [line for each in since for line in each.changes]
    if agreed is not None and agreed.leaves and any(agreed.place in each.changes for each in new):
        changes.insert(0, agreed.place)  # The rest of the line that called it.
    return _with_change(f"they first part {text}", changes or expected[event[:3]].changes)


def in_layer_alone(events: list[Event], parts_alone: Callable[[Event], bool]) -> str:
    """Descends into the first child that gives another result on the same inputs."""
    culprit, depth, wanted = events[-1], 0, 1
    end = len(events)
    index = 0
    while index < end:
        event = events[index]
        depth += -1 if event.leaves else 1
        index += 1
        if event.leaves and depth == wanted and parts_alone(event):
            culprit, end, wanted = event, index - 1, wanted + 1
            index = next(i for i, each in enumerate(events) if each[1:3] == event[1:3])
    return f"they first part in {_layer(culprit)}"


def in_gradients(events: list[Event], owners: set[str]) -> str:
    """`owners` are the layers whose parameters get other gradients."""
    left = [index for index, event in enumerate(events) if event.leaves and event.path in owners]
    changes = [line for event in events[left[-1] if left else 0 :] for line in event.changes]
    text = f"at {_layer(events[left[-1]])}" if left else f"in {_layer(events[-1])}"
    return _with_change(f"going backwards, they first part {text}", changes)


def in_buffers(events: list[Event], owners: set[str]) -> str:
    event = next((each for each in events if each.leaves and each.path in owners), events[-1])
    return f"they first part in {_layer(event)}"
