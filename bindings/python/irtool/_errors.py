"""Every error is an `irtool.Error`, and also the built-in type that a caller would expect."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from irtool import _core


class Error(Exception):
    """The base of all of irtool's errors."""


class SourceError(Error, SyntaxError):
    """The source is not valid Python. `lineno` and `offset` say where."""


class OptionError(Error, ValueError):
    """An argument names no pass, rule, level, package or release, or is no valid pattern."""


class ArgumentTypeError(Error, TypeError):
    """An argument is of the wrong type."""


class InternalError(Error, RuntimeError):
    """A bug in irtool. Nothing was changed."""


class EditError(Error, ValueError, RuntimeError):
    """An edit cannot be made, or cannot be built or saved. The tree is as it was."""


class RunError(Error, RuntimeError):
    """A network raised, or does not take the inputs."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


def require(name: str, value: object, *types: type) -> None:
    """Raises unless the argument has one of the types."""
    if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
        wanted = " or ".join(each.__name__ for each in types)
        raise ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def require_each(name: str, values: Iterable[object], *types: type) -> None:
    """Raises unless the argument is a list or tuple of those types."""
    require(name, values, list, tuple)
    for value in values:
        require(f"each of {name}", value, *types)


@contextmanager
def translated() -> Iterator[None]:
    """Turns the core's errors into the public ones."""
    try:
        yield
    except _core.EditError as error:
        raise EditError(str(error)) from None
    except _core.UsageError as error:
        raise OptionError(str(error)) from None
    except _core.InputError as error:
        message, line, column = os.fsdecode(error.args[0]), *error.args[1:]
        if line:
            raise SourceError(message, (None, line, column, None)) from None
        raise (FileError if "cannot " in message else EditError)(message) from None
    except (SyntaxError, RecursionError, MemoryError) as error:
        if isinstance(error, Error):
            raise
        raise EditError(f"Python cannot compile the edited code: {error}") from error
    except TypeError as error:
        if "incompatible" not in str(error).partition("\n")[0]:
            raise
        raise ArgumentTypeError(
            "an argument is not valid text, or a number is out of range"
        ) from error
    except RuntimeError as error:
        if isinstance(error, Error):
            raise
        raise InternalError(f"a bug in irtool: {error}") from error
