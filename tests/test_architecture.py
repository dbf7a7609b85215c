"""Dependencies point one way: up the table of folders in docs/architecture.md."""

import graphlib
import re

from support.program import PROJECT

PAGE = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
ROWS = [
    re.findall(r"`(\S+/)`", row) for row in re.findall(r"^\| (`\S+/`.*?) \|", PAGE, re.MULTILINE)
]
LEVELS = {folder: level for level, row in enumerate(ROWS) for folder in row}
INCLUDES = {
    str(path.relative_to(PROJECT)): re.findall(r'#include "(\w+/\S+)"', path.read_text("utf-8"))
    for top in ("ir", "rewrite", "viz", "bindings")
    for pattern in ("*.cc", "*.h")
    for path in (PROJECT / top).rglob(pattern)
}


def level_of(path):
    return LEVELS[max((folder for folder in LEVELS if path.startswith(folder)), key=len)]


def test_no_file_includes_one_from_a_lower_row():
    pairs = [(path, header) for path, headers in INCLUDES.items() for header in headers]
    assert len(pairs) > 500
    assert [pair for pair in pairs if level_of(pair[0]) < level_of(pair[1])] == []


def test_headers_have_no_cycle():
    assert set(graphlib.TopologicalSorter(INCLUDES).static_order()) >= set(INCLUDES)
