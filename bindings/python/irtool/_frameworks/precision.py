"""Turns off the float32 arithmetic that rounds to fewer bits: TF32, HF32 and bfloat16."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

_REDUCED = ("tf32", "bf16")
_MINDSPORE_FULL = {
    "conv_allow_hf32": "0",
    "matmul_allow_hf32": "0",
    "conv_allow_tf32": False,
    "matmul_allow_tf32": False,
}


@contextmanager
def full_in_mindspore() -> Iterator[None]:
    # `set_context` cannot put back the default of HF32, which is neither on nor off.
    context = importlib.import_module("mindspore.context")
    settings, known = context._context(), context.ms_ctx_param.__members__
    with ExitStack() as undo:
        for name in _MINDSPORE_FULL.keys() & known.keys():
            undo.callback(settings.set_param, known[name], settings.get_param(known[name]))
            settings.set_param(known[name], _MINDSPORE_FULL[name])
        yield


@contextmanager
def full_in_torch(torch: Any, kind: str) -> Iterator[None]:
    """On the CPU, and on a card of that kind."""
    backends = torch.backends
    cuda = _switches(backends, "cuda.matmul", "cudnn.conv", "cudnn.rnn")
    cpu = _switches(backends, "mkldnn.matmul", "mkldnn.conv", "mkldnn.rnn")
    with ExitStack() as undo:

        def change(holder: Any, name: str, value: Any) -> None:
            undo.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)

        # The older switches come first, since reading one raises while the newer disagree with it.
        for switch in cuda + cpu:
            undo.callback(_put_back, switch, switch.fp32_precision)
        with suppress(AttributeError, RuntimeError):
            if torch.get_float32_matmul_precision() != "highest":
                level = torch.get_float32_matmul_precision()
                undo.callback(torch.set_float32_matmul_precision, level)
                torch.set_float32_matmul_precision("highest")
        for path in ("cuda.matmul", "cudnn") if kind == "gpu" else ():
            with suppress(AttributeError, RuntimeError):
                if _at(backends, path).allow_tf32:
                    change(_at(backends, path), "allow_tf32", False)
        # From the top down, so that a switch which only inherits goes on inheriting.
        for switch in [backends, *_switches(backends, "cudnn")] if cpu else ():
            if switch.fp32_precision in _REDUCED:
                change(switch, "fp32_precision", "none")
        for switch in cpu + cuda if kind == "gpu" else cpu:
            if switch.fp32_precision in _REDUCED:
                change(switch, "fp32_precision", "ieee")
        for name in ("conv", "matmul") if kind == "ascend" else ():
            if getattr(_at(torch.npu, name), "allow_hf32", False):
                change(_at(torch.npu, name), "allow_hf32", False)
        yield


def _at(holder: Any, path: str) -> Any:
    for name in path.split("."):
        holder = getattr(holder, name, None)
    return holder


def _switches(backends: Any, *paths: str) -> list[Any]:
    """Those that have `fp32_precision`, which older releases lack."""
    found = [_at(backends, path) for path in paths]
    return found if hasattr(backends, "fp32_precision") else []


def _put_back(switch: Any, precision: str) -> None:
    if switch.fp32_precision != precision:
        switch.fp32_precision = precision
