"""The Side in the other worker. Its large tensors stay there until they are needed."""

from __future__ import annotations

import functools
import io
import itertools
import pickle
import weakref
from typing import Any, Callable

import numpy as np

from .._common.structure import Deferred, Value
from .channel import PICKLE_PROTOCOL, Channel

_SMALL = 2**12  # Elements.
_PORTION = 2**20


class Served:
    """Answers an OtherSide."""

    def __init__(self, side: Any) -> None:
        self._side = side
        self._kept: dict[int, Value] = {}
        self._handles = itertools.count()
        self._flat: Any = None  # The tensor that is being sent.

    def answer(self, request: bytes) -> bytes:
        method, arguments, dropped = pickle.loads(request)
        for handle in dropped:
            del self._kept[handle]
        if method == "portion":
            return self._portion(*arguments)
        file = io.BytesIO()
        _Pickler(file, self._keep).dump(getattr(self._side, method)(*arguments))
        return file.getvalue()

    def _keep(self, value: Value) -> Any:
        handle = next(self._handles)
        self._kept[handle] = value
        return handle, value.shape, value.dtype

    def _portion(self, handle: int, start: int) -> bytes:
        flat = self._flat if start else self._kept[handle].array.ravel()
        self._flat = flat if start + _PORTION < flat.size else None
        return pickle.dumps(Value(flat[start : start + _PORTION]), PICKLE_PROTOCOL)


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, keep: Callable[[Value], Any]) -> None:
        super().__init__(file, PICKLE_PROTOCOL)
        self._keep = keep

    def persistent_id(self, value: Any) -> Any:
        return self._keep(value) if isinstance(value, Value) and value.size > _SMALL else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, stand_in: Callable[..., Value]) -> None:
        super().__init__(io.BytesIO(data))
        self._stand_in = stand_in

    def persistent_load(self, kept: Any) -> Value:
        return self._stand_in(*kept)


class OtherSide:
    """Has the methods of the Side that it stands for."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._dropped: list[int] = []

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return functools.partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        # A tensor of the other side is fetched while the arguments are pickled.
        dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
        request = pickle.dumps((method, arguments, dropped), PICKLE_PROTOCOL)
        return _Unpickler(self._channel.call("old", request), self._stand_in).load()

    def _stand_in(self, handle: int, shape: tuple[int, ...], dtype: str) -> Value:
        value = Deferred(shape, dtype, functools.partial(self._fetch, handle, shape))
        weakref.finalize(value, self._dropped.append, handle)
        return value

    def _fetch(self, handle: int, shape: tuple[int, ...]) -> Any:
        first = self._call("portion", handle, 0).array
        flat = np.empty(int(np.prod(shape)), first.dtype)
        flat[:_PORTION] = first
        for start in range(_PORTION, flat.size, _PORTION):
            flat[start : start + _PORTION] = self._call("portion", handle, start).array
        return flat.reshape(shape)
