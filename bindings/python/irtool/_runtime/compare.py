"""Compares what two networks gave, part by part."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .structure import Value, generator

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
    if not jitter or not value.is_float or np.array_equal(value.array, value.array.round()):
        return value
    signs = generator("jitter", name, abs(jitter)).randint(0, 2, value.array.shape, np.int8) * 2 - 1
    return value.plus(
        value.array * signs * (_precision(value.dtype)[1] * (1 if jitter > 0 else -1))
    )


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


def _value_gap(name: str, old: Value, new: Value, tolerance: Tolerance) -> Gap:
    a, b = old.array.ravel(), new.array.ravel()
    finite = np.isfinite(a)
    blind = ""
    if (np.isnan(a) & np.isnan(b)).any():
        blind = (
            f"{name} is NaN on both sides in {(np.isnan(a) & np.isnan(b)).sum()} of {a.size} values"
        )
    elif a.size and not finite.any():
        blind = f"{name} is infinite on both sides"
    wide = np.complex128 if a.dtype.kind == "c" else np.float64
    scale = float(abs(a[finite].astype(wide)).max(initial=0))
    if old.is_identical(new):
        return Gap(0.0, scale, blind=blind)
    with np.errstate(all="ignore"):
        errors = abs(a.astype(wide) - b.astype(wide))
        errors[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
        errors[np.isnan(errors)] = np.inf
        # A huge value that both have, as in masked logits, must not excuse the others.
        moved = float(abs(a[finite & (errors > 0)].astype(wide)).max(initial=0))
        allowed = tolerance.allowed(np.where(finite, a, 0).astype(wide), old.dtype, moved)
    wrong = errors > allowed if old.is_float else a != b
    if not wrong.any():
        return Gap(float(errors.max()), scale, blind=blind)
    worst = int(np.argmax(np.where(wrong, errors, -1)))
    fault = (
        f"{name} differs in {wrong.sum()} of {a.size} values, "
        f"as {a[worst].item():.7g} in OLD and {b[worst].item():.7g} in NEW"
    )
    return Gap(float(errors.max()), scale, fault, is_numeric=True)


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
