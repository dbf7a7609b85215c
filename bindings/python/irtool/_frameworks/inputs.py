"""The arguments that `--input` and `--inputs` describe."""

from __future__ import annotations

import inspect
import re
import sys
from typing import Any

import numpy as np

from .._common.failures import Failure, explained
from .._common.structure import Value, generator, replaced, spell, walk
from .base import Framework

_DTYPES = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 bool complex64"
_DEFAULT_HIGH = 10
_MAX_ELEMENTS = 2**31


def _random(text: str, seed: int, index: int) -> Value:
    found = re.fullmatch(r"(\d+(?:x\d+)*|)(?::(\w+)(?::([1-9]\d{0,17}))?)?", text)
    if not found or not text:
        raise Failure(f"--input {text}: give [NAME=]1x3x224x224[:DTYPE[:HIGH]] or [NAME=]FILE.npy")
    shape, dtype = [int(size) for size in found[1].split("x") if size], found[2] or "float32"
    if dtype not in _DTYPES.split():
        raise Failure(f"--input {text}: the dtype must be one of {_DTYPES}")
    if np.prod(shape, dtype=float) > _MAX_ELEMENTS:
        raise Failure(f"--input {text}: that is more than 2**31 elements")
    numbers = generator("input", seed, index)
    if "int" in dtype:
        high = int(found[3] or _DEFAULT_HIGH)
        if high > np.iinfo(dtype).max + 1:
            raise Failure(f"--input {text}: {dtype} does not reach {high}")
        return Value(np.asarray(numbers.randint(0, high, shape, np.int64), dtype))
    if found[3]:
        raise Failure(f"--input {text}: HIGH is for integers")
    array = np.asarray(numbers.standard_normal(shape))
    if dtype == "complex64":
        array = array + 1j * numbers.standard_normal(shape)
    if dtype == "bfloat16":
        return Value(array.astype("float32"), dtype)
    return Value(np.asarray(array > 0 if dtype == "bool" else array, dtype))


def described(texts: list[str], seed: int) -> tuple[tuple[Value, ...], dict[str, Value]]:
    """The arguments of `--input`, by position and by name."""
    positional, named = [], {}
    for index, text in enumerate(texts):
        name, equals, rest = text.partition("=")
        if not equals or not name.isidentifier():
            name, rest = "", text
        if rest.endswith(".npy"):
            with explained(f"That is the input {rest}."):
                value = Value(np.load(rest))
        else:
            value = _random(rest, seed, index)
        if name in named:
            raise Failure(f"--input {name}= is given twice")
        if name:
            named[name] = value
        else:
            positional.append(value)
    return tuple(positional), named


def evaluated(expression: str, framework: Framework, names: dict[str, Any]) -> tuple[Any, Any]:
    """The arguments of `--inputs`."""
    module = framework.module
    usual = {"np": np, "numpy": np, framework.package: module, "Tensor": module.Tensor}
    if framework.package == "mindspore":
        usual.update(ms=module, ops=module.ops, mint=sys.modules.get("mindspore.mint"))
    with explained("That is the value of --inputs."):
        value = eval(expression.strip(), {**names, **usual})
    return value if isinstance(value, tuple) else (value,), {}


class Inputs:
    """Arguments whose tensors are made anew for each call, since a call may overwrite them."""

    def __init__(self, framework: Framework, network: Any, arguments: Any) -> None:
        self._framework = framework
        self._values = {
            path: part if isinstance(part, Value) else framework.read(part)
            for path, part, _ in walk(
                arguments, lambda v: framework.is_leaf(v) or isinstance(v, Value)
            )
            if framework.is_tensor(part) or isinstance(part, Value)
        }
        signature = inspect.signature(getattr(network, framework.entry))
        try:
            bound = signature.bind(*arguments[0], **arguments[1])
        except TypeError as error:
            raise Failure(
                f"the inputs do not fit `{framework.entry}({', '.join(signature.parameters)})`: "
                f"{error}\nGive one input for each argument."
            ) from None
        # MindSpore's hooks and older releases know only arguments by position.
        self._arguments = bound.args, bound.kwargs
        names = [
            name
            for name, parameter in signature.parameters.items()
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        ]
        self._names = dict(enumerate(names))
        moved = {
            (1, name): (0, index) for index, name in self._names.items() if index < len(bound.args)
        }
        self._values = {moved.get(p[:2], p[:2]) + p[2:]: v for p, v in self._values.items()}

    def name_of(self, path: tuple[Any, ...]) -> str:
        """The same on both sides of a comparison, whatever they call their parameters."""
        return spell("inputs", path[1:])

    @property
    def values(self) -> dict[str, Value]:
        return {self.name_of(path): value for path, value in self._values.items()}

    def make(self, values: dict[str, Value]) -> Any:
        """`values` take the place of its own."""
        return replaced(
            self._arguments,
            {
                path: self._framework.tensor(values.get(self.name_of(path), value))
                for path, value in self._values.items()
            },
        )

    def describe(self) -> str:
        parts = [
            f"{spell(str(self._names.get(path[1], path[1])), path[2:])} {value.describe()}"
            for path, value in self._values.items()
        ]
        return f"The inputs were: {', '.join(parts)}." if parts else ""
