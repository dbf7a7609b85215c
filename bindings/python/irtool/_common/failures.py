"""Turns an exception from a model into a short message that points at the user's line."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from . import places

REQUIREMENTS = {
    "torch": "torch numpy",
    "mindspore": "mindspore 'numpy<2'",
    "numpy": "numpy",
    "safetensors": "safetensors",
}
# Compilers put the model's lines in their message, not in the traceback.
_COMPILER_FRAME = re.compile(r'(?:In file |File ")(.+?)(?::|", line )(\d+)')


class Failure(Exception):
    """Something could not be run. The text is ready to show."""


def install_advice(*packages: str) -> str:
    commands = " or ".join(f"`pip install {REQUIREMENTS[package]}`" for package in packages)
    return (
        f"{' or '.join(packages)} is not installed for {sys.executable}: run {commands}, "
        "or name another interpreter with --python"
    )


def bad_pairing() -> str | None:
    """What is wrong with the versions that are imported, if they are known not to go together."""
    mindspore, numpy = (
        getattr(sys.modules.get(name), "__version__", "") for name in ("mindspore", "numpy")
    )
    if not mindspore.startswith("2.10.") or numpy.startswith("1."):
        return None
    return (
        f"MindSpore {mindspore} was built for NumPy 1, and with NumPy {numpy} some operations "
        "raise SystemError: run `pip install 'numpy<2'`"
    )


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"the model's code called exit({error.code!r})"
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    lines = re.split(r"\n\s*\n|\n-{8}", text.strip())[0].splitlines()[:3]
    return f"{type(error).__name__}: {' '.join(map(str.strip, lines))[:500]}".rstrip(": ")


def explain(error: BaseException) -> str:
    if isinstance(error, Failure):
        return str(error)
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    if missing in REQUIREMENTS:
        return install_advice(str(missing))
    frames = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    frames += [(path, int(line)) for path, line in _COMPILER_FRAME.findall(str(error))]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append((error.filename, error.lineno))
    message = places.quote(places.innermost(frames), _summary(error))
    if missing:
        message += f"\nInstall it for {sys.executable}, or put its folder on PYTHONPATH."
    return message


@contextmanager
def explained(context: str = "") -> Iterator[None]:
    """Whatever is raised inside becomes a Failure, with `context` on a line after it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise Failure("\n".join(filter(None, (explain(error), context)))) from error
