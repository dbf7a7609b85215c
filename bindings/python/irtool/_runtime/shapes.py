"""Runs a network once, and puts the shapes that it sees on the links of its graph.

It changes the network's functions for good, so it is only for a worker.
"""

from __future__ import annotations

import ast
import builtins
import inspect
from collections import defaultdict
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .adapter import Adapter
from .failures import explained
from .inputs import Inputs

# As in ir/network/graph.h.
_INPUT, _MODULE, _BRANCH, _LOOP = 0, 2, 5, 6
_WHOLE = -1


def _site_of(vertex: dict[str, Any]) -> tuple[int, ...] | None:
    site = tuple(vertex[field] for field in ("file", "line", "column", "end_line", "end_column"))
    return site if vertex["end_column"] else None


class _Event(NamedTuple):
    """One result of an expression or a layer."""

    shapes: dict[int, tuple[list[int], str]]  # Of the whole, or of its parts by position.
    inside: dict[Any, list[_Event]]  # By site and layer, either of which may be None.


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, file: int, sites: set[Any]) -> None:
        self._file = file
        self._sites = sites

    def visit(self, node: Any) -> Any:
        fields = ("lineno", "col_offset", "end_lineno", "end_col_offset")
        site = (self._file, *(getattr(node, field, None) for field in fields))
        self.generic_visit(node)
        if site not in self._sites:
            return node

        def noted(value: str) -> Any:
            statement = ast.parse(f"_irtool_leave(_irtool_enter({site}), {value})").body[0]
            for part in ast.walk(statement):
                ast.copy_location(part, node)
            return statement

        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            return [node, noted(node.target.id)]
        if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            return node
        call = noted("None").value
        call.args[1] = node
        return call


class Recording:
    def __init__(self, adapter: Adapter, graph: Any, objects: list[Any]) -> None:
        """`objects` are those that the graph was traced from, by key."""
        self._adapter = adapter
        self._graph = graph
        self._objects = objects
        self._events: dict[Any, list[_Event]] = defaultdict(list)
        self._sites: list[Any] = [None]

    @staticmethod
    def call(adapter: Adapter, network: Any, inputs: Inputs) -> None:
        with explained(inputs.describe()):
            positional, named = inputs.make({})
            try:
                adapter.runner(network, "eager", False)(*positional, **named)
            except Exception as error:
                if not adapter.needs_gradients(error) and not adapter.raise_errors_at_once():
                    raise
                adapter.runner(network, "eager", False)(*positional, **named)

    def add_shapes(self, network: Any, inputs: Inputs) -> None:
        vertices = self._graph["vertices"]
        self._instrument_functions()
        self._instrument_layers(network)
        self.call(self._adapter, network, inputs)

        # Branches and loops are not calls, so their children belong to the module around them.
        members: dict[Any, list[int]] = defaultdict(list)
        owners: dict[int, Any] = {}
        for index, vertex in enumerate(vertices):
            owner = owners.get(vertex["parent"])
            is_control = vertex["kind"] in (_BRANCH, _LOOP)
            owners[index] = owner if is_control else index
            members[owner] += [] if is_control else [index]
        found: dict[int, list[_Event]] = defaultdict(list)
        self._match(members, None, self._events[None, id(network)][-1:], found)

        positional, named = inputs.make({})
        entry = inspect.signature(getattr(network, self._adapter.entry))
        given = entry.bind(*positional, **named).arguments
        for index in (i for i in members[None] if vertices[i]["kind"] == _INPUT):
            value = given.get(vertices[index]["op"], positional[0] if len(given) == 1 else None)
            found[index] = [_Event(self._shapes_of(value), {})]
        for link in self._graph["links"]:
            seen = [event.shapes.get(link["part"]) for event in found[link["from"]]]
            if seen and seen[0] and seen.count(seen[0]) == len(seen):
                link["shape"], link["dtype"] = seen[0]

    def _match(self, members: Any, owner: Any, calls: list[_Event], found: Any) -> None:
        alike = defaultdict(list)
        for index in members[owner]:
            vertex = self._graph["vertices"][index]
            layer = id(self._objects[vertex["object"]]) if vertex["kind"] == _MODULE else None
            alike[_site_of(vertex), layer].append(index)
        for key, indices in alike.items():
            for events in (call.inside.get(key, []) for call in calls):
                for position, index in enumerate(indices if len(events) >= len(indices) else ()):
                    # A loop that is drawn once has a shape only where all its passes agree.
                    found[index] += [events[position]] if len(events) == len(indices) else events
            for index in indices:
                self._match(members, index, found[index], found)

    def _shapes_of(self, value: Any) -> dict[int, tuple[list[int], str]]:
        parts = enumerate(value) if isinstance(value, (tuple, list)) else [(_WHOLE, value)]
        return {
            part: ([int(size) for size in each.shape], str(each.dtype).lower().split(".")[-1])
            for part, each in parts
            if self._adapter.is_tensor(each) and not getattr(each, "is_nested", False)
        }

    def _enter(self, site: Any) -> int:
        self._sites.append(site)
        return len(self._sites) - 1

    def _leave(self, depth: int, value: Any) -> Any:
        self._events[self._sites[depth], None].append(_Event(self._shapes_of(value), {}))
        del self._sites[depth:]
        return value

    def _instrument_functions(self) -> None:
        vars(builtins).update(_irtool_enter=self._enter, _irtool_leave=self._leave)
        sites = set(map(_site_of, self._graph["vertices"]))
        compiled = {}
        for index, file in enumerate(self._graph["files"]):
            syntax = _Instrumenter(index, sites).visit(ast.parse(file["text"].lstrip("\ufeff")))
            codes = [compile(syntax, file["path"], "exec", dont_inherit=True)]
            for code in codes:
                codes.extend(each for each in code.co_consts if isinstance(each, CodeType))
                compiled[code.co_filename, code.co_firstlineno, code.co_name] = code
        for function in (each for each in self._objects if isinstance(each, FunctionType)):
            old = function.__code__
            new = compiled.get((old.co_filename, old.co_firstlineno, old.co_name), old)
            if new.co_freevars == old.co_freevars and old.co_name != "<lambda>":
                function.__code__ = new

    def _instrument_layers(self, network: Any) -> None:
        keys = (vertex["object"] for vertex in self._graph["vertices"])
        known = {id(network), *(id(self._objects[key]) for key in keys)}
        plain = self._adapter.layer_class.__call__

        def call(*positional: Any, **named: Any) -> Any:
            layer = positional[0]
            if id(layer) not in known:
                return plain(*positional, **named)
            outer, sites = self._events, self._sites
            inside = self._events = defaultdict(list)
            self._sites = [None]
            try:
                result = plain(*positional, **named)
            finally:
                self._events, self._sites = outer, sites
            for site in {sites[-1], None}:
                outer[site, id(layer)].append(_Event(self._shapes_of(result), inside))
            return result

        self._adapter.layer_class.__call__ = call
