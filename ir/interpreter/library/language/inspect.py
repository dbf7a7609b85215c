from functools import partial

import _irtool
from _irtool import is_known, unknown


class _empty: ...


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)
    empty = _empty
    _unmodelled = "annotation replace"

    def __init__(self, name, kind, fallback=None, **given):
        self.name, self.kind, self._fallback = (
            name,
            kind,
            fallback or {0: given.get("default", _empty)},
        )

    @property
    def default(self):
        return self._fallback[0]


class Signature:
    empty = _empty
    _unmodelled = "*"

    def __init__(self, parameters=(), **others):
        self.parameters = {each.name: each for each in parameters}


def unwrap(function):
    while isinstance(function, _function) and "__wrapped__" in vars(function):
        function = function.__wrapped__
    return function


def signature(function, **options):
    listed = _irtool.parameters(function)
    if is_known(listed) and not _irtool.surely(isinstance(function, _function)):
        return Signature([Parameter(*each) for each in listed])
    is_bound = is_known(function) and not isinstance(function, _function)
    if not is_known(function) or isinstance(function, partial):
        return unknown()
    if is_bound:
        function = (
            function.__init__
            if isinstance(function, type)
            else function.__call__
            if not ismethod(function)
            else function.__func__
        )
    parameters = _irtool.parameters(unwrap(function))
    if not is_known(parameters):
        return unknown()
    return Signature([Parameter(*each) for each in parameters[is_bound:]])


def get_annotations(owner, **options):
    return owner.__annotations__


def getsource(code):
    return (
        _irtool.read(code.__file__) if is_known(code) and type(code) is _module else unknown("str")
    )


def isclass(value):
    return isinstance(value, type)


def isfunction(value):
    return isinstance(value, _function)


def ismethod(value):
    return isinstance(value, _method)
