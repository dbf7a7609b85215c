"""Compares what two networks gave, part by part."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._common.structure import Value, generator, portions

UNCHANGED = "unchanged"
OPAQUE = "an object that cannot be compared"

# The default `rtol`, and how far a jitter moves a value, for a dtype of each width.
_HALF = {"bfloat16": (1.6e-2, 1.6e-2), "float16": (2e-3, 2e-3)}
_SINGLE, _DOUBLE = (1e-5, 1e-6), (1e-9, 2e-15)


def _precision(dtype: str) -> tuple[float, float]:
    name = dtype.rpartition(".")[2]
    return _HALF.get(name, _DOUBLE if name in ("float64", "complex128") else _SINGLE)


def jittered(value: Value, name: str, jitter: int) -> Value:
    """Moved by a few roundings; `-jitter` moves it the other way. Whole numbers stay."""
    if not jitter or not value.is_float:
        return value
    if all(np.array_equal(each, each.round()) for each in portions(value.array)):
        return value
    moved, numbers = np.array(value.array, order="C"), generator("jitter", name, abs(jitter))
    step = _precision(value.dtype)[1] * (1 if jitter > 0 else -1)
    for each in portions(moved):
        each += each * (numbers.randint(0, 2, each.size, np.int8) * 2 - 1) * step
    return Value(moved, value.dtype)


class Tolerance(NamedTuple):
    rtol: float | None = None
    atol: float | None = None

    def allowed(self, expected: Any, dtype: str, scale: float) -> Any:
        rtol = _precision(dtype)[0] if self.rtol is None else self.rtol
        # A fixed `atol` would call any two tiny results equal.
        return rtol * abs(expected) + (rtol * scale / 10 if self.atol is None else self.atol)


class Gap(NamedTuple):
    """How one part differs."""

    error: float = 0.0
    scale: float = 0.0  # The largest finite magnitude in OLD.
    fault: str = ""  # Empty if it is within the tolerance.
    is_numeric: bool = False  # Whether only values differ.
    blind: str = ""  # Why agreeing proves nothing.


def _words(part: Any) -> str:
    return part.describe() if isinstance(part, Value) else "absent" if part is None else str(part)


def _largest(values: Any) -> float:
    """Of the finite magnitudes."""
    return float(abs(values[np.isfinite(values)]).max(initial=0))


def _widened(values: Any) -> Any:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def _errors(a: Any, b: Any) -> Any:
    with np.errstate(all="ignore"):
        errors = abs(_widened(a) - _widened(b))
    errors[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
    errors[np.isnan(errors)] = np.inf
    return errors


def _value_gap(name: str, old: Value, new: Value, tolerance: Tolerance) -> Gap:
    pairs = list(zip(portions(old.array), portions(new.array)))
    blind = ""
    undefined = sum((np.isnan(a) & np.isnan(b)).sum() for a, b in pairs)
    if undefined:
        blind = f"{name} is NaN on both sides in {undefined} of {old.size} values"
    elif pairs and not any(np.isfinite(a).any() for a, _ in pairs):
        blind = f"{name} is infinite on both sides"
    scale = max((_largest(_widened(a)) for a, _ in pairs), default=0.0)
    pairs = [(a, b) for a, b in pairs if a.tobytes() != b.tobytes()]
    # A huge value that both have, as in masked logits, must not excuse the others.
    moved = max((_largest(_widened(a[a != b])) for a, b in pairs), default=0.0)
    error, count, worst = 0.0, 0, (-1.0, 0, 0)
    for a, b in pairs:
        errors = _errors(a, b)
        error = max(error, float(errors.max()))
        allowed = tolerance.allowed(_widened(np.where(np.isfinite(a), a, 0)), old.dtype, moved)
        wrong = errors > allowed if old.is_float else a != b
        count += wrong.sum()
        at = int(np.argmax(np.where(wrong, errors, -1)))
        if wrong[at] and errors[at] > worst[0]:
            worst = errors[at], a[at].item(), b[at].item()
    if not count:
        return Gap(error, scale, blind=blind)
    fault = (
        f"{name} differs in {count} of {old.size} values, "
        f"as {worst[1]:.7g} in OLD and {worst[2]:.7g} in NEW"
    )
    return Gap(error, scale, fault, is_numeric=True)


def _gap(name: str, old: Any, new: Any, tolerance: Tolerance) -> Gap:
    if isinstance(old, Value) and isinstance(new, Value) and old.describe() == new.describe():
        return _value_gap(name, old, new, tolerance)
    if _words(old) == _words(new):
        return Gap(blind=f"{name} is {OPAQUE}" if old == OPAQUE else "")
    if UNCHANGED in (old, new) and None not in (old, new):
        return Gap(fault=f"only {'NEW' if old == UNCHANGED else 'OLD'} changes {name}")
    return Gap(fault=f"{name} is {_words(old)} in OLD and {_words(new)} in NEW")


def gaps(old: dict[str, Any], new: dict[str, Any], tolerance: Tolerance) -> dict[str, Gap]:
    """For the parts of either side, in OLD's order."""
    return {name: _gap(name, old.get(name), new.get(name), tolerance) for name in {**old, **new}}


def differ(old: dict[str, Any], new: dict[str, Any], tolerance: Tolerance) -> bool:
    return any(gap.fault for gap in gaps(old, new, tolerance).values())
