"""Prints docs/api.md, from the docstrings of the installed package."""

from __future__ import annotations

import enum
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

import irtool

PROPERTIES = (property, functools.cached_property)
HEAD = """# Python API

Every public name, with its docstring. [The tour](tour.ipynb) shows the main ones at work.
`scripts/generate_api_reference.py` makes this page.
"""


def prose(value: Any) -> str:
    """Its sections of arguments and attributes become lists."""
    head, *sections = re.split(r"^(\w+:)\n", inspect.cleandoc(value.__doc__ or ""), flags=re.M)
    parts = [head.strip()]
    for body in sections[1::2]:
        items = re.sub(r"\n {8}", " ", body)
        parts.append(re.sub(r"^ {4}(\*?\w+):", r"- `\1`:", items, flags=re.M).rstrip())
    return "\n\n".join(filter(None, parts))


def call(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"`{name}{inspect.Signature(plain)}`"


def entries(name: str, value: Any) -> Iterator[str]:
    if inspect.ismodule(value):
        yield f"## `{name}`\n\n{prose(value)}"
        for key in value.__all__:
            yield from entries(f"{name}.{key}", getattr(value, key))
        return
    yield f"## `{name}`"
    if not inspect.isclass(value):
        yield call(name, value)
    yield prose(value)
    if isinstance(value, enum.EnumMeta):
        yield "Its members are " + ", ".join(f"`{key}`" for key in value.__members__) + "."
        return
    for key in vars(value) if inspect.isclass(value) else ():
        member = getattr(value, key)
        if not key.startswith("_") and (callable(member) or isinstance(member, PROPERTIES)):
            title = f"`{key}`" if isinstance(member, PROPERTIES) else call(key, member)
            yield f"### {title}\n\n{prose(member)}".rstrip()


def page() -> str:
    parts = [part for name in irtool.__all__ for part in entries(name, getattr(irtool, name))]
    return "\n\n".join([HEAD.rstrip(), *filter(None, parts)]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
