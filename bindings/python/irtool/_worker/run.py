"""`irtool run`: calls a network, and times it."""

from __future__ import annotations

import contextlib
import math
import statistics
import time
from typing import Any, Callable

import numpy as np

from .._common.failures import Failure, explained
from .._common.structure import Value, spell
from .._frameworks.base import Framework
from .._frameworks.inputs import Inputs


def _bound(value: Value, extreme: Any) -> float | None:
    """None where JSON has no number for it."""
    array = abs(value.array) if value.array.dtype.kind == "c" else value.array
    found = extreme(array).item() + 0 if array.size else math.nan
    return found if math.isfinite(found) else None


def _describe(name: str, value: Value) -> dict[str, Any]:
    return {
        "name": name,
        "shape": list(value.array.shape),
        "dtype": value.dtype,
        "min": _bound(value, np.min),
        "max": _bound(value, np.max),
        "not_finite": int(value.array.size - np.isfinite(value.array).sum()),
    }


def _save(path: str, outputs: dict[str, Value]) -> None:
    arrays: Any = {f"output_{index}": each.array for index, each in enumerate(outputs.values())}
    try:
        with open(path, "wb") as file:
            np.savez(file, **arrays)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None


def run(
    framework: Framework, network: Any, inputs: Inputs, options: dict[str, Any]
) -> dict[str, Any]:
    mode = options["mode"] or "eager"

    def timed(call: Callable[..., Any]) -> tuple[Any, float]:
        positional, named = inputs.make({})
        framework.synchronize()
        start = time.perf_counter()
        result = call(*positional, **named)
        framework.synchronize()
        return result, (time.perf_counter() - start) * 1000

    def first_call() -> tuple[Callable[..., Any], Any, float]:
        framework.seed(options["seed"])
        call = framework.runner(network, mode, options["train"])
        try:
            return (call, *timed(call))
        except Exception as error:
            with contextlib.suppress(Exception):
                framework.synchronize()
            # An operator that runs in the background fails some lines later.
            if framework.needs_gradients(error) or (
                mode == "eager" and framework.raise_errors_at_once()
            ):
                return first_call()
            raise

    with explained(inputs.describe()):
        call, result, first = first_call()
        tensors = framework.tensors_in(result)
        outputs = {
            spell("output", path): framework.read(tensor) for path, tensor in tensors.items()
        }
        later = [timed(call)[1] for _ in range(options["repeat"])]
    if options["output"]:
        _save(options["output"], outputs)
    used = {str(framework.device_of(tensor)) for tensor in tensors.values()}
    return {
        "schema": 1,
        "framework": framework.package,
        "version": framework.version,
        "device": ", ".join(sorted(used)) or str(framework.device),
        "mode": mode,
        "first_call_ms": round(first, 4),
        "steady_ms": round(statistics.median(later), 4) if later else None,
        "outputs": [_describe(name, value) for name, value in outputs.items()],
    }
