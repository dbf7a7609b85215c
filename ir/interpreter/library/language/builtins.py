"""The built-ins that are not in ../builtins/. `_more_list` has more methods for `list`."""

import _irtool
from _irtool import is_known, unknown

_unmodelled = (
    "aiter anext ascii bin breakpoint bytearray bytes compile complex copyright credits exit help "
    "hex input license memoryview oct quit BaseExceptionGroup ExceptionGroup __debug__"
)
_nothing = object()
Ellipsis = object()
NotImplemented = object()


class BaseException:
    __cause__ = __context__ = __traceback__ = None
    _raised = False

    def __new__(cls, *args, **kwargs):
        error = object.__new__(cls)
        error.args = args
        error._raised = True
        return error

    def __init__(self, *args, **kwargs):
        self.args = args

    def __str__(self):
        # The interpreter's own messages are not Python's.
        return str(self.args[0]) if self._raised and len(self.args) == 1 else unknown("str")

    def with_traceback(self, traceback):
        return self

    def add_note(self, note): ...


# fmt: off
class Exception(BaseException): ...
class GeneratorExit(BaseException): ...
class KeyboardInterrupt(BaseException): ...
class SystemExit(BaseException): ...
class ArithmeticError(Exception): ...
class AssertionError(Exception): ...
class AttributeError(Exception): _unmodelled = "name obj"
class EOFError(Exception): ...
class ImportError(Exception): _unmodelled = "name msg path"
class LookupError(Exception): ...
class MemoryError(Exception): ...
class NameError(Exception): ...
class OSError(Exception): _unmodelled = "errno filename strerror"
class RuntimeError(Exception): ...
class StopAsyncIteration(Exception): ...
class SyntaxError(Exception): ...
class SystemError(Exception): ...
class TypeError(Exception): ...
class ValueError(Exception): ...
class Warning(Exception): ...
class ConnectionError(OSError): ...
class DeprecationWarning(Warning): ...
class FileExistsError(OSError): ...
class FileNotFoundError(OSError): ...
class FloatingPointError(ArithmeticError): ...
class FutureWarning(Warning): ...
class ImportWarning(Warning): ...
class IndexError(LookupError): ...
class IsADirectoryError(OSError): ...
class KeyError(LookupError): ...
class ModuleNotFoundError(ImportError): ...
class NotADirectoryError(OSError): ...
class NotImplementedError(RuntimeError): ...
class OverflowError(ArithmeticError): ...
class PendingDeprecationWarning(Warning): ...
class PermissionError(OSError): ...
class RecursionError(RuntimeError): ...
class ResourceWarning(Warning): ...
class RuntimeWarning(Warning): ...
class TimeoutError(OSError): ...
class UnicodeError(ValueError): ...
class UnicodeDecodeError(UnicodeError): ...
class UnicodeEncodeError(UnicodeError): ...
class UserWarning(Warning): ...
class ZeroDivisionError(ArithmeticError): ...
class frozenset(set): ...
# fmt: on


EnvironmentError = IOError = OSError
UnboundLocalError = NameError


class StopIteration(Exception):
    @property
    def value(self):
        return self.args[0] if self.args else None


class property:
    def __init__(self, fget=None, fset=None, fdel=None, doc=None):
        self.fget, self.fset, self.fdel = fget, fset, fdel

    def __get__(self, instance, owner=None):
        return self if instance is None else self.fget(instance)

    def __set__(self, instance, value):
        if self.fset is None:
            raise AttributeError("the property has no setter")
        self.fset(instance, value)

    def __delete__(self, instance):
        self.fdel(instance)

    def getter(self, function):
        return type(self)(function, self.fset, self.fdel)

    def setter(self, function):
        return type(self)(self.fget, function, self.fdel)

    def deleter(self, function):
        return type(self)(self.fget, self.fset, function)


class staticmethod:
    def __init__(self, function):
        self.__func__ = self.__wrapped__ = function

    def __get__(self, instance, owner=None):
        return self.__func__

    def __call__(self, *args, **kwargs):
        return self.__func__(*args, **kwargs)


class classmethod:
    def __init__(self, function):
        self.__func__ = self.__wrapped__ = function

    def __get__(self, instance, owner=None):
        owner = type(instance) if owner is None else owner
        if isinstance(self.__func__, property):
            return self.__func__.fget(owner)
        return _method(self.__func__, owner)


def print(*args, **kwargs): ...


def hash(value):
    return unknown("int")


def abs(value):
    if hasattr(type(value), "__abs__") is True:
        return value.__abs__()
    return -value if value < 0 else +value


def pow(base, exp, mod=None):
    return base**exp if mod is None else base**exp % mod


def divmod(a, b):
    return a // b, a % b


def enumerate(iterable, start=0):
    for item in iterable:
        yield start, item
        start += 1


def zip(*iterables, strict=False):
    others = [iter(each) for each in iterables[1:]]
    for first in iterables[0] if iterables else ():
        row = [first]
        for other in others:
            item = next(other, _nothing)
            if item is _nothing:
                return
            row.append(_irtool.other_than(item, _nothing))
        yield tuple(row)


def map(function, *iterables):
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*row) for row in zip(*iterables))


def filter(function, iterable):
    return (item for item in iterable if (item if function is None else function(item)))


def reversed(sequence):
    if hasattr(type(sequence), "__reversed__") is True:
        return sequence.__reversed__()
    return iter(list(sequence)[::-1])


def sorted(iterable, *, key=None, reverse=False):
    items = _irtool.in_any_order(iterable)
    return _irtool.arrange(items, items if key is None else [key(x) for x in items], reverse)


def sum(iterable, start=0):
    for item in _irtool.in_any_order(iterable):
        start = start + item
    return start


def any(iterable):
    for item in iterable:
        if item:
            return True
    return False


def all(iterable):
    for item in iterable:
        if not item:
            return False
    return True


def _extreme(args, key, default, is_better):
    items = _irtool.in_any_order(args[0] if len(args) == 1 else args)
    if not items:
        if default is _nothing:
            raise ValueError("there are no items")
        return default
    best = items[0]
    record = best if key is None else key(best)
    for item in items[1:]:
        score = item if key is None else key(item)
        if is_better(score, record):
            best, record = item, score
    return best


def min(*args, key=None, default=_nothing):
    return _extreme(args, key, default, lambda a, b: a < b)


def max(*args, key=None, default=_nothing):
    return _extreme(args, key, default, lambda a, b: a > b)


def open(file, mode="r", *args, **kwargs):
    from io import TextIOWrapper

    if "w" in mode or "a" in mode or "x" in mode:
        return unknown()
    return TextIOWrapper(_irtool.read(str(file)), file)


def __import__(name, globals=None, locals=None, fromlist=(), level=0):
    module = _irtool.import_module("." * level + name)
    return module if fromlist else _irtool.import_module(name.partition(".")[0])


class _NamesOfLibrary:
    def __init__(self, owner):
        self._owner = owner

    def __contains__(self, name):
        return hasattr(self._owner, name)

    def __iter__(self):
        return iter(_irtool.some(unknown("str")))


def _mro(cls):
    return list(cls.__mro__)


def _by_index(sequence):
    if hasattr(sequence, "__len__"):
        return [sequence[i] for i in range(len(sequence))]
    items = []
    try:
        while True:
            items.append(sequence[len(items)])
    except IndexError:
        return items


def _update(table, other):
    pairs = ((key, other[key]) for key in other.keys()) if hasattr(other, "keys") else other
    for key, value in pairs:
        dict.__setitem__(table, key, value)


def _change_in_place(container, sign, other):
    if sign == "add":
        container.extend(other)
    elif sign == "or":
        container.update(other)
    elif sign == "mul":
        container[:] = container * other
    else:
        container._become(
            container - other
            if sign == "sub"
            else (container & other if sign == "and" else container ^ other)
        )
    return container


def _compare_sets(a, sign, b):
    within, around = all(x in b for x in a), all(x in a for x in b)
    same = within and around
    return (same, not same, within and not same, within, around and not same, around)[sign]


def _are_equal_dicts(a, b):
    return len(a) == len(b) and all(key in b and b[key] == value for key, value in a.items())


def _interpolate(text, values):
    values = values if isinstance(values, tuple) else (values,)
    if not is_known(values):
        return unknown("str")
    position, result = 0, ""
    while "%" in text:
        before, _, text = text.partition("%")
        if text.startswith("("):
            key, _, text = text[1:].partition(")")
            value = values[0][key]
        elif not text.startswith("%"):
            value, position = values[position], position + 1
        rest = text.lstrip("0123456789.-")
        flags, kind, text = text[: len(text) - len(rest)], rest[:1], rest[1:]
        align = "<" if flags.startswith("-") else ("" if flags.startswith("0") else ">")
        flags = align + flags.lstrip("-")
        if kind == "%":
            part = "%"
        elif kind in "sr":
            part = format(str(value) if kind == "s" else repr(value), flags)
        elif kind in "di":
            part = format(int(value), flags + "d")
        else:
            part = format(value, flags + kind)
        result += before + part
    return result + text


class _more_number:
    """NumPy's scalars are taken for Python's."""

    def item(self):
        return self

    def astype(self, kind):
        return kind(self) if kind is int or kind is float else unknown("numpy")

    tolist = item


class _more_int(_more_number):
    _unmodelled = "as_integer_ratio bit_count conjugate denominator from_bytes imag numerator real"
    _unmodelled += " to_bytes"

    def bit_length(self):
        return 0 if self == 0 else 1 + (abs(self) >> 1).bit_length()


class _more_float(_more_number):
    _unmodelled = "as_integer_ratio conjugate fromhex hex imag real"

    def is_integer(self):
        return self == int(self)


class _more_str:
    _unmodelled = "center encode expandtabs isascii isidentifier isprintable istitle maketrans"
    _unmodelled += " swapcase translate"

    def partition(self, separator):
        parts = self.split(separator, 1)
        return (parts[0], separator, parts[1]) if len(parts) == 2 else (self, "", "")

    def rpartition(self, separator):
        at = self.rfind(separator)
        return ("", "", self) if at < 0 else (self[:at], separator, self[at + len(separator) :])

    def rsplit(self, sep=None, maxsplit=-1):
        parts = self[::-1].split(sep and sep[::-1], maxsplit)
        return [part[::-1] for part in parts][::-1]

    def splitlines(self, keepends=False):
        if keepends or "\r" in self:
            return _irtool.some(unknown("str"))
        return self.removesuffix("\n").split("\n") if self else []

    def replace(self, old, new, count=-1):
        return new.join(self.split(old, count)) if old else unknown("str")

    def count(self, part):
        return len(self.split(part)) - 1

    def index(self, *args):
        if self.find(*args) < 0:
            raise ValueError("substring not found")
        return self.find(*args)

    def rindex(self, part):
        self.index(part)
        return self.rfind(part)

    def removeprefix(self, prefix):
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self, suffix):
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def capitalize(self):
        return self[:1].upper() + self[1:].lower()

    def title(self):
        pairs = zip(" " + self, self)
        return "".join(c.lower() if before.isalpha() else c.upper() for before, c in pairs)

    def isupper(self):
        return self == self.upper() != self.lower()

    def islower(self):
        return self == self.lower() != self.upper()

    def zfill(self, width):
        return unknown("str") if self.startswith(("-", "+")) else self.rjust(width, "0")

    def rjust(self, width, fill=" "):
        return fill * (width - len(self)) + self

    def ljust(self, width, fill=" "):
        return self + fill * (width - len(self))

    def format(self, *args, **kwargs):
        result, text, position = "", self.replace("{{", "\0"), 0
        while "{" in text:
            before, _, text = text.partition("{")
            field, _, text = text.partition("}")
            if "{" in field or "[" in field:
                return unknown("str")
            field, _, specification = field.partition(":")
            field, _, conversion = field.partition("!")
            name, *attributes = field.split(".")
            if not name:
                name, position = str(position), position + 1
            value = args[int(name)] if name.isdigit() else kwargs[name]
            for attribute in attributes:
                value = getattr(value, attribute)
            if conversion:
                value = str(value) if conversion == "s" else repr(value)
            result += before.replace("}}", "}") + format(value, specification)
        return (result + text.replace("}}", "}")).replace("\0", "{")

    def format_map(self, values):
        return self.format(**values)

    casefold = str.lower
    isnumeric = isdecimal = str.isdigit


class _more_tuple:
    def numel(self):
        """`torch.Size` is taken for a tuple."""
        import math

        return math.prod(self)

    def count(self, value):
        return sum(1 for item in self if item is value or item == value)

    def index(self, value, start=0):
        for position, item in enumerate(self):
            if position >= start and (item is value or item == value):
                return position
        raise ValueError("it is not there")


class _more_range(_more_tuple):
    _unmodelled = "start stop step"


class _more_list(_more_tuple):
    def remove(self, value):
        del self[self.index(value)]

    def reverse(self):
        self[:] = self[::-1]

    def sort(self, *, key=None, reverse=False):
        self[:] = sorted(self, key=key, reverse=reverse)


class _more_slice:
    _unmodelled = "indices"
    start = property(lambda self: self[0])
    stop = property(lambda self: self[1])
    step = property(lambda self: self[2])


class _more_dict:
    def setdefault(self, key, default=None):
        if not dict.__contains__(self, key):
            dict.__setitem__(self, key, default)
        return dict.__getitem__(self, key)

    def popitem(self, last=True):
        if not self:
            raise KeyError("it is empty")
        key = list(self)[-1 if last else 0]
        return key, dict.pop(self, key)

    @classmethod
    def fromkeys(cls, keys, value=None):
        return {key: value for key in keys}


class _more_set:
    def _become(self, other):
        self.clear()
        self.update(other)

    def remove(self, item):
        if item not in self:
            raise KeyError(item)
        self.discard(item)

    def pop(self):
        item = next(iter(self))
        self.discard(item)
        return item

    def union(self, *others):
        both = set(self)
        both.update(*others)
        return both

    def intersection(self, *others):
        others = [set(other) for other in others]
        return {x for x in _irtool.in_any_order(self) if all(x in other for other in others)}

    def difference(self, *others):
        rest = set(self)
        for item in _irtool.in_any_order(set().union(*others)):
            rest.discard(item)
        return rest

    def symmetric_difference(self, other):
        return self.union(other) - self.intersection(other)

    def intersection_update(self, *others):
        self._become(self.intersection(*others))

    def difference_update(self, *others):
        self._become(self.difference(*others))

    def symmetric_difference_update(self, other):
        self._become(self.symmetric_difference(other))

    def issubset(self, other):
        return self <= set(other)

    def issuperset(self, other):
        return self >= set(other)

    def isdisjoint(self, other):
        return not self.intersection(other)


class _more_dict_view:
    def isdisjoint(self, other):
        return set(self).isdisjoint(other)


class _more_generator:
    def close(self):
        try:
            self.throw(GeneratorExit())
        except (GeneratorExit, StopIteration):
            return
