"""Imports irtool in a worker, for the jobs that need a tree."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import PathFinder
from typing import Any

from .._common.failures import Failure


def import_irtool(needed_by: str) -> None:
    """The interpreter's own, or else the one that started the worker."""
    beside = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    spec: Any = importlib.util.find_spec("irtool") or PathFinder.find_spec("irtool", [beside])
    sys.modules["irtool"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules["irtool"])
    except (ImportError, SyntaxError, TypeError):
        raise Failure(f"{needed_by} irtool installed for {sys.executable}") from None
