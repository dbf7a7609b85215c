"""`super()` in a Cell. Graph mode finds its class by name, and a subclass here has its base's."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from irtool._editing.functions import undecorated

_SUPER = re.compile(r"\bsuper\(\s*(?:([\w.]+)\s*,\s*(\w+)\s*)?\)\s*\.\s*(?!__)(\w+)")


class Supers:
    """Turns each `super().name` into an attribute of its own, for one new subclass of `base`."""

    def __init__(self, base: type) -> None:
        self._base = base
        # The class that each looks past, which is None for the new one, and the name it looks for.
        self.members: dict[str, tuple[type | None, str]] = {}

    def respell(self, text: str, owner: type | None, self_name: str) -> str:
        def member(found: re.Match[str]) -> str:
            named = (found[1] or "").rpartition(".")[2]
            bases = (cls for cls in (owner.__mro__ if owner else ()) if cls.__name__ == named)
            past = next(bases, None) if named and owner else owner
            if owner and past is None:
                return found[0]
            key = f"_super{len(self._base.__mro__)}_{len(past.__mro__) if past else 0}_{found[3]}"
            self.members[key] = past, found[3]
            return f"{found[2] or self_name}.{key}"

        return _SUPER.sub(member, text)

    def bind(self, cls: type) -> None:
        for key, (past, name) in self.members.items():
            later = cls.__mro__[[each is (past or cls) for each in cls.__mro__].index(True) + 1 :]
            for holder in [each for each in later if name in vars(each)][:1]:
                setattr(cls, key, vars(holder)[name])


def methods_with_super(base: type) -> Iterator[tuple[Any, FunctionType, str, int]]:
    """Those that a call may run: each with its decorators, without them, its text and its line."""
    for cls in base.__mro__:
        if cls.__name__ == "Cell":
            return
        for name, member in vars(cls).items():
            function = undecorated(member, name)
            if name.startswith(("__", "_super")) or not isinstance(function, FunctionType):
                continue
            if "super" in function.__code__.co_names:
                try:
                    lines, line = inspect.getsourcelines(function.__code__)
                except OSError:
                    continue
                yield member, function, "".join(lines), line
