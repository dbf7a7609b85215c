"""Finds the adapter for a network. No framework is imported here."""

from __future__ import annotations

import sys
from typing import Any

from .adapter import Adapter
from .on_mindspore import MindSpore
from .on_torch import Torch

ADAPTERS = {"mindspore": MindSpore, "torch": Torch}


def imported_adapters() -> list[Adapter]:
    return [make() for package, make in ADAPTERS.items() if f"{package}.nn" in sys.modules]


def adapter_of(network: Any) -> Adapter | None:
    """For a network, or a class of them."""
    cls = network if isinstance(network, type) else type(network)
    return next((each for each in imported_adapters() if issubclass(cls, each.layer_class)), None)
