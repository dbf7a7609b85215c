"""One adapter for each framework, for editing and for running. No framework is imported here."""

from __future__ import annotations

import sys
from typing import Any

from .base import Framework
from .mindspore_adapter import MindSpore
from .torch_adapter import Torch

FRAMEWORKS: dict[str, type[Framework]] = {"mindspore": MindSpore, "torch": Torch}


def imported_frameworks() -> list[Framework]:
    return [make() for package, make in FRAMEWORKS.items() if f"{package}.nn" in sys.modules]


def _class_of(value: object) -> type:
    return value if isinstance(value, type) else type(value)


def framework_of(value: object) -> Framework | None:
    """The framework of a layer or operator, or of a class of them."""
    for framework in imported_frameworks():
        if issubclass(_class_of(value), (framework.base, framework.operator)):
            return framework
    return None


def framework_of_network(network: Any) -> Framework | None:
    """The same, but None for an operator."""
    framework = framework_of(network)
    return framework if framework and issubclass(_class_of(network), framework.base) else None
