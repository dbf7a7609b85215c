"""Keeps the original's tensors in step with those of the networks that a tree has given.

They are shared at first. If one is replaced, what is trained after that would be missing from the
next network and from `save`.
"""

from __future__ import annotations

import weakref
from typing import Any


class Ties:
    """Those of one network, in a framework that changes its tensors only in place."""

    def add_layer(self, shell: Any, original: Any) -> None:
        """`shell` is the new network's layer."""

    def add_alias(self, alias: Any, parameter: Any) -> None:
        """`alias` is the new network's frozen or thawed parameter."""

    def follow(self) -> None:
        """Gives the original the tensors that the network has by now."""


class TorchTies(Ties):
    """`to` gives a network new buffers, and a frozen copy of a parameter new memory."""

    def __init__(self) -> None:
        self._buffers: list[tuple[dict[str, Any], dict[str, Any], Any]] = []
        self._aliases: dict[Any, tuple[Any, Any]] = {}

    def add_layer(self, shell: Any, original: Any) -> None:
        if shell._buffers:
            self._buffers.append((shell._buffers, dict(shell._buffers), original))

    def add_alias(self, alias: Any, parameter: Any) -> None:
        self._aliases[alias] = alias.data, parameter

    def follow(self) -> None:
        for table, seen, original in self._buffers:
            for name, new in table.items():
                old = original._buffers.get(name)
                if new is seen.get(name) or new is None or old is None or new.is_meta:
                    continue
                is_moved = (new.dtype, new.device) != (old.dtype, old.device)
                is_state = name not in original._non_persistent_buffers_set
                if new.shape == old.shape and (is_moved or is_state):
                    original._buffers[name] = seen[name] = new
        for alias, (seen, parameter) in self._aliases.items():
            if (alias.device, alias.data_ptr()) != (seen.device, seen.data_ptr()):
                parameter.data = alias.data
                self._aliases[alias] = alias.data, parameter


class GivenNetworks:
    def __init__(self) -> None:
        self._ties: list[tuple[weakref.ref[Any], Ties]] = []

    def add(self, network: Any, ties: Ties) -> None:
        self._ties.append((weakref.ref(network), ties))

    def follow(self) -> None:
        """A network that is gone by now counts one last time."""
        for _, ties in self._ties:
            ties.follow()
        self._ties = [(network, ties) for network, ties in self._ties if network() is not None]
