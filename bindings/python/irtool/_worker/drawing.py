"""The graph of a network that a worker has built. Of the jobs, only this one needs irtool there."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
from importlib.machinery import PathFinder
from typing import Any

from .._common import places
from .._common.failures import Failure
from .._frameworks.inputs import Inputs
from .built import Built
from .shapes import Recording


def _import_irtool() -> None:
    """The interpreter's own, or else the one that started the worker."""
    beside = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    spec: Any = importlib.util.find_spec("irtool") or PathFinder.find_spec("irtool", [beside])
    sys.modules["irtool"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules["irtool"])
    except (ImportError, SyntaxError, TypeError):
        raise Failure(f"--live and --input need irtool installed for {sys.executable}") from None


def graph_of(built: Built, runs: bool, compares: bool) -> str:
    _import_irtool()
    from irtool import _core
    from irtool._editing.drawing import with_parameters
    from irtool._editing.live import LiveObjects
    from irtool._errors import translated

    framework, network = built.framework, built.network

    def trace() -> tuple[Any, list[Any]]:
        live = LiveObjects(framework, network, places.rewritten)
        with translated():
            core = _core.Session.live(live, live.key(network))
            graph = with_parameters(core.trace(core.root(), False, compares, []), live, core.root())
        return graph, [live.function(key) for key in range(len(live.objects))]

    if not runs:
        return json.dumps(trace()[0])
    inputs = Inputs(framework, network, built.arguments)
    if framework.has_lazy_parameters(network):
        Recording.call(framework, network, inputs)
    graph, objects = trace()
    Recording(framework, graph, objects).add_shapes(network, inputs)
    return json.dumps(graph)
