"""`irtool.rewrite()` and what it returns."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from irtool import _core
from irtool._errors import ArgumentTypeError, OptionError, SourceError, translated

Level = Literal["breaks", "differs", "outdated"]
Target = Literal["any", "ascend", "rocm"]

_PATH = "<source>"


@dataclass(frozen=True)
class Note:
    """A place that bears on a finding."""

    path: str
    line: int
    column: int
    message: str


@dataclass(frozen=True)
class Finding:
    """What a rule found. Lines and columns count from 1, in the source as it was given."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    pass_name: str
    rule: str
    level: Level
    fix: Literal["safe", "unsafe"] | None
    applied: bool
    message: str
    notes: list[Note]


@dataclass(frozen=True)
class Result:
    """The new source, and every finding, fixed or not."""

    code: str
    findings: list[Finding]


def rewrite(
    source: str,
    *,
    passes: str | Iterable[str] | None = None,
    skip: str | Iterable[str] = (),
    level: Level = "outdated",
    unsafe: bool = False,
    from_versions: Mapping[str, str] | None = None,
    to_versions: Mapping[str, str] | None = None,
    retarget: Target | None = None,
) -> Result:
    """Applies the passes to Python source, without running it.

    Args:
        source: The text of one file.
        passes: Run only these; each is a pass or a `pass/rule`. By default, all.
        skip: Leave these out.
        level: The mildest level to act on.
        unsafe: Also apply fixes that are not known to keep behaviour.
        from_versions: The releases that the code was written for, as `{"mindspore": "2.0"}`.
        to_versions: The oldest releases that the result must run on.
        retarget: Also move CUDA code to Ascend, or check it for ROCm.

    Raises:
        irtool.Error: Also a `SyntaxError` for bad source, and a `ValueError` or `TypeError` for a
            bad argument.
    """
    if not isinstance(source, str):
        raise ArgumentTypeError(f"source must be a str, not {type(source).__name__}")
    options = make_options(passes, skip, level, unsafe, from_versions, to_versions, retarget)
    try:
        with translated():
            code, text = _core.rewrite(source.encode(), _PATH, options)
    except UnicodeEncodeError as error:
        raise SourceError(f"the source is not valid Unicode: {error}") from None
    return Result(code, read_findings(text))


def make_options(
    passes: str | Iterable[str] | None,
    skip: str | Iterable[str],
    level: Level,
    unsafe: bool,
    from_versions: Mapping[str, str] | None,
    to_versions: Mapping[str, str] | None,
    retarget: Target | None,
) -> _core.Options:
    try:
        selected = [] if passes is None else _names(passes)
        if passes is not None and not selected:
            raise OptionError("passes is empty; leave it out to run every pass")
        releases = dict(from_versions or {}), dict(to_versions or {})
        with translated():
            return _core.Options(selected, _names(skip), level, unsafe, *releases, retarget)
    except TypeError:
        raise ArgumentTypeError(
            "passes, levels, releases and targets are given as strings"
        ) from None


def read_findings(text: str) -> list[Finding]:
    """Reads a JSON report, and raises the fault in the source if it has one."""
    report = json.loads(text)
    for fault in report["errors"]:
        raise SourceError(fault["message"], (_PATH, fault["line"], fault["column"], None))
    return [_finding(fields) for fields in report["findings"]]


def _names(names: str | Iterable[str]) -> list[str]:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)


def _finding(fields: dict[str, Any]) -> Finding:
    notes = [Note(**note) for note in fields.pop("notes")]
    return Finding(pass_name=fields.pop("pass"), notes=notes, **fields)
