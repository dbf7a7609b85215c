"""Imports generated source."""

import importlib.util
import itertools
import sys

_numbers = itertools.count()


def load(source, folder):
    """Imports `source` from a file, where graph mode can read it."""
    name = f"generated_{next(_numbers)}"
    path = folder / f"{name}.py"
    path.write_text(source, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
