"""Nodes as a table for the terminal."""

from __future__ import annotations

from collections.abc import Iterable

from irtool._node import Node


def table_of(nodes: Iterable[Node]) -> str:
    rows = [["type", "name", "targets", "arguments", "inputs", "users"]]
    for node in nodes:
        keywords = [f"{name}={value}" for name, value in node.get_kwargs().items()]
        lists: list[Iterable[object]] = [
            node.get_targets(),
            [*node.get_args(), *keywords],
            [each.get_name() for each in node.get_inputs()],
            [each.get_name() for each in node.get_users()],
        ]
        cells = [", ".join(map(str, values)) for values in lists]
        rows.append([str(node.get_node_type()), node.get_name(), *cells])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
