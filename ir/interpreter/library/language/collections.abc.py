from abc import ABC
from types import FunctionType, GeneratorType, MethodType


class Iterable(ABC):
    _needs = ("__iter__",)


class Iterator(Iterable):
    _needs = ("__iter__", "__next__")

    def __iter__(self):
        return self


class Generator(Iterator):
    _registered = (GeneratorType,)


class Sized(ABC):
    _needs = ("__len__",)


class Container(ABC):
    _needs = ("__contains__",)


class Collection(ABC):
    _needs = ("__len__", "__iter__", "__contains__")


class _Calls(type):
    def __instancecheck__(cls, value):
        return callable(value)

    def __subclasscheck__(cls, subclass):
        return subclass in (FunctionType, MethodType, type)


class Callable(metaclass=_Calls): ...


class Sequence(ABC):
    _registered = (tuple, list, str, range)


class MutableSequence(Sequence):
    _registered = (list,)
    _unmodelled = "*"


class Set(ABC):
    _registered = (set,)


class Mapping(ABC):
    _registered = (dict,)

    def __contains__(self, key):
        return self.get(key, self) is not self

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def keys(self):
        return dict.fromkeys(self).keys()

    def values(self):
        return [self[key] for key in self]

    def items(self):
        return [(key, self[key]) for key in self]


class MutableMapping(Mapping):
    _registered = (dict,)

    def update(self, *others, **entries):
        for key, value in dict(*others, **entries).items():
            self[key] = value

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key, *default):
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def clear(self):
        for key in list(self):
            del self[key]
