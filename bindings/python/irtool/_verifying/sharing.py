"""Gives two networks the same weights, and checks what that would hide."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from .._common.structure import Deferred, Value, generator, portions, sampled
from .._frameworks.weights import some_of
from .compare import Tolerance, gaps
from .side import Summary

_STIR = 0.05
_ENOUGH = 16  # Values, to judge a spread by.


def pair_keys(old: Summary, new: Summary) -> dict[str, str]:
    """OLD's key for each of NEW's: the same, or for one that was renamed, by order and shape."""
    pairs = {key: key for key in new.state if key in old.state}
    spare = [key for key in old.state if key not in pairs]
    for key in (key for key in new.state if key not in old.state):
        like = (each for each in spare if old.state[each].describe() == new.state[key].describe())
        for each in list(like)[:1]:
            pairs[key] = each
            spare.remove(each)
    return pairs


def key_faults(old: Summary, new: Summary) -> str:
    faults = []
    for name, one, other in (("OLD", old, new), ("NEW", new, old)):
        only = [key for key in one.state if key not in other.state]
        if only:
            faults.append(f"only {name} has {some_of(only)}")
    reshaped = [
        f"{key} is {value.describe()} in OLD and {new.state[key].describe()} in NEW"
        for key, value in old.state.items()
        if key in new.state and value.describe() != new.state[key].describe()
    ]
    return "; ".join([*faults, some_of(reshaped)] if reshaped else faults)


def starting_apart(old: Summary, new: Summary) -> dict[str, str]:
    """The keys whose values differ before any are shared, each with how."""
    keys = [
        k
        for k, v in old.state.items()
        if k in new.state and v.describe() == new.state[k].describe()
    ]
    found = gaps({k: old.state[k] for k in keys}, {k: new.state[k] for k in keys}, Tolerance())
    return {key: gap.fault for key, gap in found.items() if gap.fault}


def not_random(keys: list[str], sides: list[tuple[Any, Summary]], seed: int) -> list[str]:
    """Of these keys, those that another seed leaves as they are on both sides."""
    for side, summary in sides:
        again = side.state_from_seed(seed + 1, keys) if keys else {}
        keys = [key for key in keys if key in again and again[key] == summary.state[key].digest()]
    return keys


def _spread(value: Value) -> float:
    return float(sampled({"": value})[""].array.astype(complex).std())


def rescaled(keys: list[str], old: Summary, new: Summary) -> list[str]:
    """Of these keys, the random ones whose spread chance cannot explain."""
    # Another release may start a layer's weights otherwise, which is no change to the model.
    judged = old.state if old.release == new.release else old.constants
    spreads = {
        key: sorted(_spread(side.state[key]) for side in (old, new))
        for key in keys
        if key in judged and old.state[key].size >= _ENOUGH
    }
    return [key for key, (less, more) in spreads.items() if more > less * 3]


def _is_filled(value: Value) -> bool:
    parts = portions(value.array) if value.size > 1 else []
    return bool(parts) and all(np.all(part == parts[0][0]) for part in parts)


def filled(keys: list[str], old: Summary, new: Summary) -> list[str]:
    """The keys that hold one number throughout, which neither seed nor training gives."""
    return [key for key in keys if _is_filled(old.state[key]) and _is_filled(new.state[key])]


def stirred(old: Summary, seed: int) -> dict[str, Value]:
    """Noise for each parameter that starts as a constant, since a zero hides what precedes it."""
    return {
        key: value.plus(generator("stir", seed, key).standard_normal(value.shape) * _STIR)
        for key, value in old.state.items()
        if key in old.trainable and (_is_filled(value) if value.size > 1 else not value.array.any())
    }


def for_new(weights: dict[str, Value], new: Summary, pairs: dict[str, str]) -> dict[str, Value]:
    """OLD's weights under NEW's keys and in its dtypes, where it does not have them already."""
    given: dict[str, Value] = {}
    for key, old_key in pairs.items():
        own, value = new.state[key], weights.get(old_key)
        if value is not None and value.shape == own.shape and not value.is_identical(own):
            given[key] = Deferred(own.shape, own.dtype, functools.partial(getattr, value, "array"))
    return given
