"""The cells that a comparison puts in and around a MindSpore network. Graph mode compiles them."""

from __future__ import annotations

import importlib
from typing import Any

from .._common.structure import follow, generator, replaced

ms: Any = importlib.import_module("mindspore")


def _draw_mask(shape: tuple[int, ...], keep: float, shared_axes: int, seed: int) -> Any:
    shape = shape[: len(shape) - shared_axes] + (1,) * shared_axes
    return ms.Tensor(
        (generator("mask", seed).random_sample(shape) < keep) / (keep or 1), ms.float32
    )


_mask = ms.ops.constexpr(_draw_mask)


def dropped(x: Any, keep: float, shared_axes: int, seed: int) -> Any:
    """What a dropout operator gives, with a mask that depends only on the seed and the shape."""
    mask = _mask(x.shape, keep, shared_axes, seed).astype(x.dtype)
    return x * mask, mask > 0


class Dropout(ms.nn.Cell):  # type: ignore[misc]
    """Stands in for a dropout operator that a cell holds."""

    def __init__(self, keep: float, shared_axes: int, seed: int) -> None:
        super().__init__()
        self.keep, self.shared_axes, self.seed = keep, shared_axes, seed

    def construct(self, x: Any) -> Any:
        return dropped(x, self.keep, self.shared_axes, self.seed)


def _draw_ranks(size: int, seed: int) -> Any:
    return ms.Tensor(generator("choice", seed).permutation(size) + 1, ms.float32)


_ranks = ms.ops.constexpr(_draw_ranks)


class Choice(ms.nn.Cell):  # type: ignore[misc]
    """Stands in for `RandomChoiceWithMask`, with an order that depends only on seed and size."""

    def __init__(self, count: int, seed: int) -> None:
        super().__init__()
        self.count, self.seed = count, seed

    def construct(self, x: Any) -> Any:
        scores = x.reshape(-1).astype(ms.float32) * _ranks(x.size, self.seed)
        padded = ms.ops.concat((scores, ms.ops.zeros((self.count,), ms.float32)))
        best, rest = ms.ops.TopK(True)(padded, self.count)
        rest = rest * (best > 0).astype(ms.int32)
        axes: tuple[Any, ...] = ()
        for size in x.shape[::-1]:
            axes += (rest % size,)
            rest = rest // size
        return ms.ops.stack(axes[::-1], 1), best > 0


class Sum(ms.nn.Cell):  # type: ignore[misc]
    """The sum of each output times its factor, as a function of the inputs at some paths."""

    def __init__(self, network: Any, arguments: Any, paths: Any, factors: dict[Any, Any]) -> None:
        super().__init__(auto_prefix=False)
        self.network = network
        self.__dict__.update(arguments=arguments, inputs=tuple(paths))
        self.outputs, self.factors = tuple(factors), tuple(factors.values())

    def construct(self, *leaves: Any) -> Any:
        # A leaf cannot be changed in place.
        copies = {path: leaf * 1 for path, leaf in zip(self.inputs, leaves)}
        positional, named = replaced(self.arguments, copies)
        result = self.network(*positional, **named)
        return sum((follow(result, p) * f).sum() for p, f in zip(self.outputs, self.factors))


def _steps(value: Any, paths: list[Any], path: tuple[Any, ...] = ()) -> list[tuple[Any, ...]]:
    """How to build `value`, parts first. It is flat, as graph mode refuses deep constants."""
    if path in paths:
        return [("leaf", paths.index(path))]
    if not any(each[: len(path)] == path for each in paths):
        return [("constant", value)]
    keys = tuple(value if isinstance(value, dict) else range(len(value)))
    kind = "dict" if isinstance(value, dict) else "list" if isinstance(value, list) else "tuple"
    return [
        *(step for key in keys for step in _steps(value[key], paths, (*path, key))),
        (kind, keys),
    ]


def _built(steps: tuple[Any, ...], leaves: Any) -> Any:
    stack: tuple[Any, ...] = ()
    for step in steps:
        made = step[1]
        if step[0] == "leaf":
            made = leaves[step[1]] * 1
        elif step[0] != "constant":
            start = len(stack) - len(step[1])
            made, stack = stack[start:], stack[:start]
            if step[0] == "dict":
                made = {step[1][index]: made[index] for index in range(len(made))}
            elif step[0] == "list":
                made = list(made)
        stack += (made,)
    return stack[0]


class CompiledSum(Sum):
    """The same, in the part of Python that graph mode knows."""

    def __init__(self, network: Any, arguments: Any, paths: Any, factors: dict[Any, Any]) -> None:
        super().__init__(network, arguments, paths, factors)
        self.__dict__["steps"] = tuple(_steps(arguments, list(paths)))

    def construct(self, *leaves: Any) -> Any:
        arguments = _built(self.steps, leaves)
        result = self.network(*arguments[0], **arguments[1])
        total = 0
        for index in range(len(self.outputs)):
            output = result
            for step in self.outputs[index]:
                output = output[step]
            total = total + (output * self.factors[index]).sum()
        return total
