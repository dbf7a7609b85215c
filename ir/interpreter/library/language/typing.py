from abc import ABC
from collections import OrderedDict, namedtuple
from collections.abc import *

from _irtool import import_module, is_known, unknown

TYPE_CHECKING = False
List, Dict, Tuple, Set, Type, Text = list, dict, tuple, set, type, str


class Generic: ...


class Protocol(ABC): ...


class _Typed(type):
    def __call__(cls, *args, **kwargs):
        return cls if cls is TypedDict else dict(*args, **kwargs)


class TypedDict(metaclass=_Typed): ...


class _Named(type):
    def __new__(metaclass, name, bases, members):
        if not bases:
            return type.__new__(metaclass, name, bases, members)
        names = list(members.get("__annotations__", ()))
        defaults = [members.pop(each) for each in names if each in members]
        return type(name, (namedtuple(name, names, defaults=defaults),), members)

    def __call__(cls, name, fields):
        return namedtuple(name, [field[0] for field in fields])


class NamedTuple(metaclass=_Named): ...


def cast(kind, value):
    return value


def get_origin(kind):
    """A subscript is not kept, so only a class that takes none is known to have none."""
    is_generic = not is_known(kind) or not isinstance(kind, type) or hasattr(kind, "__len__")
    return unknown() if is_generic and kind is not str else None


def get_args(kind):
    return () if is_known(get_origin(kind)) else unknown()


class _Hints(Mapping):
    """Each is worked out when it is read, since that may import a module."""

    def __init__(self, cls):
        lineage = reversed(cls.__mro__)
        self._owners = {name: base for base in lineage for name in base.__annotations__}

    def __getitem__(self, name):
        owner = self._owners[name]
        hint = owner.__annotations__[name]
        return eval(hint, vars(import_module(owner.__module__))) if type(hint) is str else hint

    def __iter__(self):
        return iter(self._owners)

    def __len__(self):
        return len(self._owners)


def get_type_hints(owner, *args, **kwargs):
    return _Hints(owner) if isinstance(owner, type) else owner.__annotations__
