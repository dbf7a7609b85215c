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

from .._common.failures import explained
from .._frameworks.base import Framework
from .._frameworks.inputs import Inputs
from .probes import Probes, squeezed

# As in ir/network/graph/graph.h.
_INPUT, _MODULE, _BRANCH, _LOOP = 0, 2, 5, 6
_WHOLE = -1


def _site_of(vertex: dict[str, Any]) -> tuple[int, ...] | None:
    site = tuple(vertex[field] for field in ("file", "line", "column", "end_line", "end_column"))
    return site if vertex["end_column"] else None


class _Event(NamedTuple):
    """One result of an expression or a layer."""

    shapes: dict[int, tuple[list[int], str]]  # Of the whole, or of its parts by position.
    inside: dict[Any, list[_Event]]  # By site and layer, either of which may be None.
    choice: tuple[tuple[str, ...], int] | None = None  # A branch's tests, and which of them held.


def _arm_of(labels: list[str], choice: tuple[tuple[str, ...], int]) -> int | None:
    """The arm that ran. The graph leaves out those that cannot, so it is found by its label."""
    tests, held = choice
    texts = [squeezed(label.partition(" ")[2]) for label in labels if label != "else"]
    if not set(texts) <= set(tests):
        return None
    return texts.index(tests[held]) if held < len(tests) and tests[held] in texts else len(texts)


class Recording:
    def __init__(self, framework: Framework, graph: Any, objects: list[Any]) -> None:
        """`objects` are those that the graph was traced from, by key."""
        self._framework = framework
        self._graph = graph
        self._objects = objects
        self._events: dict[Any, list[_Event]] = defaultdict(list)
        self._sites: list[Any] = [None]

    @staticmethod
    def call(framework: Framework, network: Any, inputs: Inputs) -> None:
        with explained(inputs.describe()):
            positional, named = inputs.make({})
            try:
                framework.runner(network, "eager", False)(*positional, **named)
            except Exception as error:
                if not framework.needs_gradients(error) and not framework.raise_errors_at_once():
                    raise
                framework.runner(network, "eager", False)(*positional, **named)

    def add_shapes(self, network: Any, inputs: Inputs) -> None:
        vertices = self._graph["vertices"]
        self._instrument_functions()
        self._instrument_layers(network)
        self.call(self._framework, network, inputs)

        # Branches and loops are not calls, so their children belong to the module around them.
        members: dict[Any, list[int]] = defaultdict(list)
        owners: dict[int, Any] = {}
        for index, vertex in enumerate(vertices):
            owner = owners.get(vertex["parent"])
            is_control = vertex["kind"] in (_BRANCH, _LOOP)
            owners[index] = owner if is_control else index
            members[owner].append(index)
        found: dict[int, list[_Event]] = defaultdict(list)
        self._match(members, None, self._events[None, id(network)][-1:], found)

        positional, named = inputs.make({})
        entry = inspect.signature(getattr(network, self._framework.entry))
        given = entry.bind(*positional, **named).arguments
        drawn = [index for index in members[None] if vertices[index]["kind"] == _INPUT]
        for index in drawn:
            # A framework's container has another name for its one input.
            only = positional[0] if len(drawn) == len(positional) == 1 else None
            name = vertices[index]["op"]
            value = given.get(name) if name in entry.parameters else only
            found[index] = [_Event(self._shapes_of(value), {})]
        for link in self._graph["links"]:
            seen = [event.shapes.get(link["part"]) for event in found[link["from"]]]
            if seen and seen[0] and seen.count(seen[0]) == len(seen):
                sizes, dtype = seen[0]
                link["shape"] = {"is_known": True, "sizes": list(map(str, sizes)), "dtype": dtype}

    def _match(self, members: Any, owner: Any, calls: list[_Event], found: Any) -> None:
        """Gives each vertex of a module its events in these calls of the module."""
        vertices = self._graph["vertices"]
        alike = defaultdict(list)
        for index in members[owner]:
            vertex = vertices[index]
            layer = id(self._objects[vertex["object"]]) if vertex["kind"] == _MODULE else None
            if vertex["kind"] not in (_BRANCH, _LOOP):
                alike[_site_of(vertex), layer].append(index)
        for call in calls:
            arms = self._arms_taken(
                [i for i in members[owner] if vertices[i]["kind"] == _BRANCH], call
            )
            for key, indices in alike.items():
                for index, events in self._share(call.inside.get(key, []), indices, arms).items():
                    found[index] += events
        for index in (index for indices in alike.values() for index in indices):
            self._match(members, index, found[index], found)

    def _arms_taken(self, branches: list[int], call: _Event) -> dict[int, set[int]]:
        """For each branch of which that is known."""
        vertices = self._graph["vertices"]
        alike = defaultdict(list)
        for index in branches:
            vertex = vertices[index]
            own = vertex["file"], vertex["line"], vertex["column"]
            key = own if (own, None) in call.inside else (*own[:2], None)
            # An `elif` whose test computes something is a branch of its own, with the same key.
            alike[key, vertex["op"]].append(index)
        arms: dict[int, set[int]] = {}
        for (key, _), indices in alike.items():
            for index, events in self._share(
                call.inside.get((key, None), []), indices, arms
            ).items():
                taken = [_arm_of(vertices[index]["arms"], e.choice) for e in events if e.choice]
                if taken and None not in taken:
                    arms[index] = {arm for arm in taken if arm is not None}
        return arms

    def _share(
        self, events: list[_Event], indices: list[int], arms: dict[int, set[int]]
    ) -> dict[int, list[_Event]]:
        """Divides the events of one expression among the vertices that stand for it."""

        def choices_above(index: int) -> list[bool]:
            vertex = self._graph["vertices"][index]
            parent = vertex["parent"]
            if parent >= len(self._graph["vertices"]):
                return []
            own = [vertex["arm"] in arms[parent]] if parent in arms else []
            return own + choices_above(parent)

        possible = [index for index in indices if all(choices_above(index))]
        if len(events) < len(possible):  # An arm has returned before the rest.
            possible = [index for index in possible if choices_above(index)]
        if len(events) == len(possible):
            return {index: [event] for index, event in zip(possible, events)}
        # A loop that is drawn once has a shape only where all its passes agree.
        return dict.fromkeys(possible, events) if len(events) > len(possible) else {}

    def _shapes_of(self, value: Any) -> dict[int, tuple[list[int], str]]:
        parts = enumerate(value) if isinstance(value, (tuple, list)) else [(_WHOLE, value)]
        return {
            part: ([int(size) for size in each.shape], str(each.dtype).lower().split(".")[-1])
            for part, each in parts
            if self._framework.is_tensor(each) and not getattr(each, "is_nested", False)
        }

    def _enter(self, site: Any) -> int:
        self._sites.append(site)
        return len(self._sites) - 1

    def _leave(self, depth: int, value: Any) -> Any:
        self._events[self._sites[depth], None].append(_Event(self._shapes_of(value), {}))
        del self._sites[depth:]
        return value

    def _choose(self, key: Any, tests: tuple[str, ...], index: int, test: Any) -> bool:
        holds = bool(test)
        if holds or index == len(tests) - 1:
            self._events[key, None].append(_Event({}, {}, (tests, index + (not holds))))
        return holds

    def _instrument_functions(self) -> None:
        vars(builtins).update(
            _irtool_enter=self._enter, _irtool_leave=self._leave, _irtool_choose=self._choose
        )
        vertices = self._graph["vertices"]
        sites: set[Any] = {_site_of(vertex) for vertex in vertices}
        sites |= {(each["file"], each["line"]) for each in vertices if each["kind"] == _BRANCH}
        compiled = {}
        for index, file in enumerate(self._graph["files"]):
            text = file["text"].lstrip("\ufeff")
            syntax = Probes(index, text, sites).visit(ast.parse(text))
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
        plain = self._framework.base.__call__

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

        self._framework.base.__call__ = call
