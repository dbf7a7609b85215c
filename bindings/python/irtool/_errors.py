"""Every error is an `irtool.Error`, and also the built-in type that a caller would expect."""


class Error(Exception):
    """The base of all of irtool's errors."""


class SourceError(Error, SyntaxError):
    """The source is not valid Python. `lineno` and `offset` say where."""


class OptionError(Error, ValueError):
    """An argument names no pass, rule, level, package or release."""


class ArgumentTypeError(Error, TypeError):
    """An argument is of the wrong type."""


class InternalError(Error, RuntimeError):
    """A bug in irtool. Nothing was changed."""
