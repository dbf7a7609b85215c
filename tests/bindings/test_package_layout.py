"""Workers load a part of the package without the rest, and editing loads no NumPy."""

import ast
import subprocess
import sys

from support.program import PROJECT

PACKAGE = PROJECT / "bindings/python/irtool"
PORTABLE = ("_common", "_frameworks", "_verifying", "_worker")
NEED_IRTOOL = (
    "_worker/commands.py",
    "_worker/process.py",
    "_worker/drawing.py",
    "_worker/revision.py",
    "_worker/transforming.py",
)

EDIT = """
import sys
sys.modules["numpy"] = None
import irtool, torch

class Net(torch.nn.Module):
    def forward(self, x):
        return x + 1

tree = irtool.SymbolTree.create(Net())
print(tree.get_network()(torch.ones(1)).item())
"""


def imported_by(path):
    """Top-level names, and `irtool` for a relative import that leaves the portable folders."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            top = (node.module or "").partition(".")[0]
            if node.level == 0 or top not in PORTABLE:
                yield "irtool" if node.level else top


def test_workers_import_nothing_else_of_the_package():
    paths = [path for folder in PORTABLE for path in (PACKAGE / folder).glob("*.py")]
    found = {str(path.relative_to(PACKAGE)) for path in paths if "irtool" in imported_by(path)}
    assert found == set(NEED_IRTOOL)


def test_editing_needs_no_numpy(tmp_path):
    (tmp_path / "edit.py").write_text(EDIT)
    assert subprocess.check_output([sys.executable, "edit.py"], text=True) == "2.0\n"
