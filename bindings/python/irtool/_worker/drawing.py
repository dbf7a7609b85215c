"""The graph of a network that a worker has built."""

from __future__ import annotations

import json
from typing import Any

from .._common import places
from .._frameworks.inputs import Inputs
from .built import Built
from .own_package import import_irtool
from .shapes import Recording


def graph_of(built: Built, runs: bool, compares: bool) -> str:
    import_irtool("--live and --input need")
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
