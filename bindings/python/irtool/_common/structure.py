"""Tensors as portable values, and the nested results and arguments that hold them."""

from __future__ import annotations

import copy
import dataclasses
import hashlib
import importlib
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from types import FunctionType, MethodType, ModuleType
from typing import Any, Callable

_MAX_DEPTH = 12
_PORTION = 2**18  # Elements.
_MAX_SAMPLE = 2**16


class _NumPy:
    """Imports NumPy when it is first used, since editing a network does without it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("numpy"), name)


np: Any = _NumPy()


class Value:
    """What a tensor holds. `dtype` is the tensor's, which NumPy may not have."""

    def __init__(self, array: Any, dtype: str = "") -> None:
        self._array = array
        self.shape: tuple[int, ...] = array.shape
        self.dtype = dtype or array.dtype.name

    @property
    def array(self) -> Any:
        return self._array

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype or "complex" in self.dtype

    def describe(self) -> str:
        return f"{'x'.join(map(str, self.shape)) or 'scalar'} {self.dtype}"

    def is_identical(self, other: Value) -> bool:
        return self.describe() == other.describe() and all(
            a.tobytes() == b.tobytes() for a, b in zip(portions(self.array), portions(other.array))
        )

    def digest(self) -> str:
        """Short words that differ for any other value."""
        hashed = hashlib.sha1()
        for portion in portions(self.array):
            hashed.update(portion.tobytes())
        return f"{self.describe()} {hashed.hexdigest()}"

    def copy(self) -> Value:
        return Value(np.array(self.array), self.dtype)

    def plus(self, change: Any) -> Value:
        return Value(np.asarray(self.array + change, self.array.dtype), self.dtype)

    def __reduce__(self) -> Any:
        # NumPy 1 cannot open the pickles of NumPy 2.
        array = self.array
        return _unpickle, (array.tobytes(), array.dtype.str, array.shape, self.dtype)


class Deferred(Value):
    """One that takes no memory: its array is loaded for each use."""

    def __init__(self, shape: tuple[int, ...], dtype: str, load: Callable[[], Any]) -> None:
        self.shape, self.dtype, self._load = shape, dtype, load

    @property
    def array(self) -> Any:
        return self._load()


def portions(array: Any) -> list[Any]:
    """Flat views, so that work on a large array needs little memory."""
    flat = array.reshape(-1)
    return [flat[start : start + _PORTION] for start in range(0, flat.size, _PORTION)]


def sampled(parts: dict[str, Any]) -> dict[str, Any]:
    """Each large Value as evenly spaced elements of it."""
    return {
        name: Value(part.array.ravel()[:: part.size // _MAX_SAMPLE | 1].copy(), part.dtype)
        if isinstance(part, Value) and part.size > _MAX_SAMPLE
        else part
        for name, part in parts.items()
    }


def _unpickle(data: bytes, storage: str, shape: tuple[int, ...], dtype: str) -> Value:
    return Value(np.frombuffer(data, storage).reshape(shape), dtype)


def generator(*labels: object) -> Any:
    """Random numbers that depend only on the labels, in every release of NumPy."""
    return np.random.RandomState(zlib.crc32(ascii(labels).encode()))


class Attribute(str):
    """A step of a path that is an attribute, not an index or a key."""


def spell(root: str, path: tuple[Any, ...]) -> str:
    steps = (f".{step}" if isinstance(step, Attribute) else f"[{step!r}]" for step in path)
    return root + "".join(steps)


def follow(value: Any, path: tuple[Any, ...]) -> Any:
    for step in path:
        value = getattr(value, step) if isinstance(step, Attribute) else value[step]
    return value


def _parts(value: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, (list, tuple, deque)):
        return list(enumerate(value))
    if isinstance(value, (type, ModuleType, FunctionType, MethodType)):
        return None
    names = list(getattr(value, "__dict__", ()))
    for cls in type(value).__mro__:
        slots = vars(cls).get("__slots__", ())
        named = [slots] if isinstance(slots, str) else slots
        names += [name for name in named if name[:2] != "__" and hasattr(value, name)]
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    return [(Attribute(name), getattr(value, name)) for name in names] or None


def walk(
    value: Any,
    is_leaf: Callable[[Any], bool],
    path: tuple[Any, ...] = (),
    above: tuple[int, ...] = (),
) -> Iterator[tuple[tuple[Any, ...], Any, bool]]:
    """Each part with its path and whether it was entered, the whole first."""
    is_closed = is_leaf(value) or id(value) in above or len(path) > _MAX_DEPTH
    parts = None if is_closed else _parts(value)
    yield path, value, parts is not None
    for step, part in parts or ():
        yield from walk(part, is_leaf, (*path, step), (*above, id(value)))


def replaced(value: Any, new: dict[tuple[Any, ...], Any], path: tuple[Any, ...] = ()) -> Any:
    """A copy of the structure, with other things at the paths in `new`."""
    if path in new:
        return new[path]
    if not isinstance(value, (list, dict)) and not any(each[: len(path)] == path for each in new):
        return value
    parts = [(step, replaced(part, new, (*path, step))) for step, part in _parts(value) or ()]
    if isinstance(value, tuple):
        return getattr(value, "_make", type(value))([part for _, part in parts])
    result = copy.copy(value)
    for step, part in parts:
        if isinstance(step, Attribute):
            object.__setattr__(result, step, part)
        else:
            result[step] = part
    return result
