"""Runs both sides once more under a tracer, to learn which changes the inputs never reach."""

from __future__ import annotations

from typing import Any

from .._common import places
from .._frameworks.base import Setting
from .changes import NEW, Changes


def unreached_lines(
    old: Any, new: Any, compared: dict[Setting, bool], unshared: set[tuple[str, str]]
) -> list[tuple[str, int]]:
    """Only an experiment whose outputs were `compared` can reach a line.

    That has for each whether its gradients were compared too.
    """

    def follow(settings: list[Setting], backwards: bool) -> Changes:
        for setting in settings:
            for side in (old, new):
                side.follow(setting, backwards)
        return Changes(old, new, unshared)

    settings = list(compared)
    changes = follow(settings[:1], False)
    if changes and settings[1:]:
        changes = follow(settings[1:], False)
    missed = changes.unreached()
    if missed:
        missed = follow([each for each in settings if compared[each]], True).unreached()
    return sorted(
        {
            (places.short_path(path), places.line_on_disk(path, line) if which == NEW else line)
            for which, path, line in missed
        }
    )
