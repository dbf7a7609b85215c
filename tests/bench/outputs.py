"""Calls a network of either framework, and compares its tensors."""

import contextlib
import dataclasses
import sys

import numpy as np


def arrays(result):
    """Every tensor in a result, in order."""
    if dataclasses.is_dataclass(result) and not isinstance(result, dict):
        result = vars(result)
    if isinstance(result, (dict, list, tuple)):
        return [
            a
            for item in (result.values() if isinstance(result, dict) else result)
            for a in arrays(item)
        ]
    if hasattr(result, "asnumpy"):
        return [result.asnumpy()]
    return [result.detach().numpy()] if hasattr(result, "detach") else []


def identical(first, second):
    return 0 < len(first) == len(second) and all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(first, second)
    )


def run(network, inputs):
    is_torch = hasattr(network, "modules")
    if is_torch:
        sys.modules["torch"].manual_seed(0)
    with sys.modules["torch"].no_grad() if is_torch else contextlib.nullcontext():
        return arrays(network(*inputs))


def error_of(old, new):
    """Relative to the largest value of each output."""
    if [each.shape for each in old] != [each.shape for each in new]:
        return np.inf
    pairs = [(a.astype(float), b.astype(float)) for a, b in zip(old, new) if a.size]
    return max((abs(a - b).max() / (abs(a).max() or 1) for a, b in pairs), default=0)
