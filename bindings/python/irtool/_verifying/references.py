"""What a function's code refers to: globals, attributes and imports."""

from __future__ import annotations

import dis
import functools
import hashlib
import importlib.util
import inspect
import itertools
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

from .tracing import codes_in, operand_of

_COMPUTED_GETATTR = re.compile(r"""\bgetattr\(\s*(\w*)[^,]*,(?!\s*["']\w+["']\s*[,)])""")


class References(NamedTuple):
    names: frozenset[str]  # Any that may be an attribute's, strings included.
    globals: frozenset[str]
    imports: tuple[str, ...]  # Each module, and each name that is imported from one.
    searched: frozenset[str]  # The variables in which `getattr` looks for a computed name.
    fingerprint: str  # Differs for code that does anything else.


@functools.lru_cache(maxsize=1024)
def references(code: CodeType) -> References:
    codes = codes_in(code)
    steps = [s for each in codes for s in dis.get_instructions(each) if s.opname != "EXTENDED_ARG"]
    names = {name for each in codes for name in each.co_names}
    for constant in (constant for each in codes for constant in each.co_consts):
        parts = constant if isinstance(constant, (tuple, frozenset)) else [constant]
        names.update(part for part in parts if isinstance(part, str) and part.isidentifier())
    imports = []
    for level, taken, step in zip(steps, steps[1:], steps[2:]):
        if step.opname == "IMPORT_NAME":
            module = "." * level.argval + step.argval
            prefix = module if module.endswith(".") else module + "."
            imports += [module, *(prefix + name for name in taken.argval or ())]
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    doings = [(step.opname, operand_of(step) or step.arg) for step in steps]
    return References(
        frozenset(names),
        frozenset(loaded),
        tuple(imports),
        frozenset(_searched(code) if "getattr" in loaded else ()),
        hashlib.sha256(ascii(doings).encode()).hexdigest(),
    )


def _searched(code: CodeType) -> list[str]:
    try:
        return _COMPUTED_GETATTR.findall(inspect.getsource(code))
    except (OSError, SyntaxError):
        return [""]


def imported_by(name: str, package: str | None) -> Iterator[Any]:
    """Each module on the way to that name, or its spec if it is not imported. Nothing is run."""
    with suppress(ImportError, KeyError, ValueError):
        parts = importlib.util.resolve_name(name, package).split(".")
        folders = None
        for prefix in itertools.accumulate(parts, "{}.{}".format):
            if prefix in sys.modules:
                found: Any = sys.modules[prefix]
                folders = getattr(found, "__dict__", {}).get("__path__")
            else:
                finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
                found = next(filter(None, (f.find_spec(prefix, folders) for f in finders)), None)
                folders = found and found.submodule_search_locations
            yield found
            if not folders:
                return
