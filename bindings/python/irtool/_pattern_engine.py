"""Patterns of layer classes, as in `mindspore.rewrite`. `SymbolTree.substitute` takes source."""

from __future__ import annotations

import abc
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from irtool._errors import ArgumentTypeError, require, require_each, translated
from irtool._frameworks import framework_of
from irtool._node import Node
from irtool._symbol_tree import SymbolTree

_NO_TYPE = type(None)


class PatternNode:
    """Matches a call of exactly one class, whose inputs match `inputs` if any are given."""

    def __init__(
        self,
        pattern_node_name: str,
        match_type: Any = _NO_TYPE,
        inputs: Sequence[PatternNode] | None = None,
    ) -> None:
        require("pattern_node_name", pattern_node_name, str)
        self._name = pattern_node_name
        self._type = match_type
        self.set_inputs([] if inputs is None else inputs)

    @staticmethod
    def from_node(node: Node) -> PatternNode:
        """A pattern for the node's class, under the node's name."""
        require("node", node, Node)
        return PatternNode(node.get_name(), node.get_instance_type())

    @staticmethod
    def create_pattern_from_node(node: Node) -> PatternNode:
        """A pattern for the node and the chain of layers before it."""
        require("node", node, Node)
        patterns: dict[Node, PatternNode] = {node: PatternNode.from_node(node)}
        pending = [node]
        for each in pending:
            for providers in _providers(each):
                source = providers[0]
                if (
                    len(providers) > 1
                    or source in patterns
                    or framework_of(source.get_instance()) is None
                ):
                    patterns[each].add_input(VarNode())
                    continue
                patterns[source] = PatternNode.from_node(source)
                patterns[each].add_input(patterns[source])
                pending.append(source)
        return patterns[node]

    @staticmethod
    def create_pattern_from_list(type_list: list[Any]) -> PatternNode:
        """A chain of those classes, from the first to run. Returns its last node."""
        require("type_list", type_list, list)
        if not type_list:
            raise ArgumentTypeError("a pattern needs at least one class")
        chain: list[PatternNode] = []
        for index, cls in enumerate(type_list):
            chain = [PatternNode(f"{index}-{cls}", cls, chain)]
        return chain[0]

    def add_input(self, node: PatternNode) -> None:
        """Adds a pattern for the next input."""
        require("node", node, PatternNode)
        self._inputs.append(node)

    def set_inputs(self, inputs: Sequence[PatternNode]) -> None:
        """Sets the patterns for the inputs."""
        require_each("inputs", inputs, PatternNode)
        self._inputs = list(inputs)

    def get_inputs(self) -> list[PatternNode]:
        """The patterns for the inputs."""
        return self._inputs

    def match(self, node: Node) -> bool:
        """Whether the node itself fits, whatever its inputs."""
        require("node", node, Node)
        return bool(self._type == node.get_instance_type())

    def name(self) -> str:
        """Its key in a match."""
        return self._name

    def type(self) -> Any:
        """The class that it matches."""
        return self._type


class VarNode(PatternNode):
    """Matches any input. It is not part of the match."""

    def __init__(self) -> None:
        super().__init__("placeholder", object)

    def match(self, node: Node) -> bool:
        """True for every node."""
        return node is not None


class Replacement(abc.ABC):
    """Says what takes the place of a match."""

    @abc.abstractmethod
    def build(
        self, pattern: PatternNode, is_chain_pattern: bool, matched: OrderedDict[str, Node]
    ) -> list[Node]:
        """The new nodes, or none to leave the match. `matched` has the producers first."""

    def __call__(
        self, pattern: PatternNode, is_chain_pattern: bool, matched: OrderedDict[str, Node]
    ) -> list[Node]:
        return self.build(pattern, is_chain_pattern, matched)


class PatternEngine:
    """Replaces each match of a pattern, or of a list of classes that run one after the other."""

    def __init__(
        self, pattern: PatternNode | list[Any], replacement: Replacement | None = None
    ) -> None:
        require("pattern", pattern, PatternNode, list)
        require("replacement", replacement, Replacement, _NO_TYPE)
        self._is_chain = isinstance(pattern, list)
        if isinstance(pattern, list):
            if not all(isinstance(cls, type) and framework_of(cls) for cls in pattern):
                raise ArgumentTypeError("a pattern's list holds classes of layers or operators")
            pattern = PatternNode.create_pattern_from_list(pattern)
        self._pattern = pattern
        self._replacement = replacement

    def pattern(self) -> PatternNode:
        """The pattern's last node."""
        return self._pattern

    def apply(self, stree: SymbolTree) -> bool:
        """Replaces the matches at any depth, and returns whether there were any.

        It is no match if an inner value has another user, or cannot wait until the last node.
        """
        require("stree", stree, SymbolTree)
        core = stree._core
        with translated():
            roots = stree._nodes(core.layer_calls(stree._view.scope))
        changed = False
        for root in roots:
            matched: OrderedDict[str, Node] = OrderedDict()
            if (
                not root._is_alive()
                or not _match(self._pattern, root, matched)
                or not self._replacement
            ):
                continue
            inner = [node for node in dict.fromkeys(matched.values()) if node is not root]
            leaks = any(
                user is not root and user not in inner
                for node in inner
                for user in node.get_users()
            )
            if leaks or not core.can_fuse(root._id, [node._id for node in inner]):
                continue
            new_nodes = self._replacement(self._pattern, self._is_chain, matched)
            if new_nodes:
                stree._replace(root, new_nodes, inner)
                changed = True
        return changed


def _providers(node: Node) -> list[list[Node]]:
    """For each argument that comes from nodes, those that it may come from."""
    by_argument: dict[int, list[Node]] = {}
    for source, _, argument in node._edges(True):
        if argument >= 0:
            by_argument.setdefault(argument, []).append(source)
    return list(by_argument.values())


def _match(pattern: PatternNode, node: Node, matched: OrderedDict[str, Node]) -> bool:
    if not pattern.match(node):
        return False
    if isinstance(pattern, VarNode):
        return True
    providers = _providers(node) if pattern.get_inputs() else []
    if len(providers) != len(pattern.get_inputs()):
        return False
    for wanted, sources in zip(pattern.get_inputs(), providers):
        if (len(sources) > 1 and not isinstance(wanted, VarNode)) or not _match(
            wanted, sources[0], matched
        ):
            return False
    matched[pattern.name()] = node
    return True
