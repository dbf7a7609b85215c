"""Rows as a table for the terminal."""

from __future__ import annotations


def table(header: list[str], rows: list[list[str]]) -> str:
    rows = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
