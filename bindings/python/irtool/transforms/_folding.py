"""`fold_batch_norm`."""

from __future__ import annotations

from typing import Any

from irtool import Layer, SymbolTree
from irtool.transforms import _layers
from irtool.transforms._result import Result, transforming

_KINDS = [f"{size}d" for size in (1, 2, 3)]


def fold_batch_norm(tree: SymbolTree) -> Result:
    """Folds each BatchNorm into the convolution, or in PyTorch the Linear, that feeds it.

    The new network is for inference, and raises if it is called in training mode.
    """
    with transforming(tree, "fold_batch_norm", "BatchNorm") as result:
        parts, layers, tied = _layers.parts_for(tree), tree.layers(), _layers.tied_paths(tree)
        norms = [each for each in layers if _is_norm(each.instance)]
        feeders = [each for each in layers if isinstance(each.instance, _feeder_classes(parts))]
        pairs = {norm.path: feeder for feeder, norm in tree.pairs(feeders, norms)}
        probed: dict[Any, bool] = {}
        for norm in norms:
            feeder = pairs.get(norm.path)
            if feeder is None:
                reason = (
                    "no convolution is known to feed it alone, with no other user of the result"
                )
            elif feeder.path in tied:
                reason = f"the weight of `{feeder.path}` is tied to another layer's"
            else:
                reason = _why_not(feeder, norm, parts, probed)
            if reason or feeder is None:
                result.left[norm.path] = reason if norm.is_called else "nothing calls it"
                continue
            tree.convert_layer([feeder, norm], parts.fold)
            result.changed.append(norm.path)
    return result


def _is_norm(layer: Any) -> bool:
    if "InstanceNorm" in type(layer).__name__:
        return False
    names = ("running_mean", "running_var") if _layers.is_torch(layer) else ("moving_variance",)
    return all(hasattr(layer, name) for name in (*names, "eps"))


def _feeder_classes(parts: Any) -> tuple[type, ...]:
    forms = ("Conv{}", "ConvTranspose{}", "Conv{}Transpose")
    names = [form.format(kind) for form in forms for kind in _KINDS]
    names += ["Linear"] if hasattr(parts.nn, "Module") else []
    return tuple(getattr(parts.nn, name) for name in names if hasattr(parts.nn, name))


def _why_not(feeder: Layer, norm: Layer, parts: Any, probed: dict[Any, bool]) -> str:
    first, second = feeder.instance, norm.instance
    if norm.is_wrapped or feeder.is_wrapped:
        return "an edit wraps it, or the layer before it"
    # Code that takes any layer, such as a container, may read what a BatchNorm does not have.
    kept = ("training", "children", "cells")
    reads = tuple(
        name
        for name in norm.reads
        if name.startswith(("*", "isinstance"))
        or (name not in kept and hasattr(second, name.partition(".")[0]))
    )
    reason = _layers.why_not_convertible(norm) or _layers.values_read(norm, reads)
    if reason:
        return reason
    reads = ("weight", "bias", "bias.__class__", "forward", "construct", "_conv_forward")
    reason = _layers.why_not_convertible(feeder) or _layers.values_read(feeder, reads)
    if reason:
        return f"for the layer before it, {reason}"
    if getattr(second, "running_mean", 0) is None or getattr(second, "use_batch_statistics", None):
        return "it always uses the statistics of the batch"
    if "NHWC" in (getattr(each, "format", "") for each in (first, second)):
        return "its channels come last"
    is_plain = _layers.runs_code_of(first, *_feeder_classes(parts)) and _layers.runs_code_of(
        second, parts.nn.SyncBatchNorm, *(getattr(parts.nn, f"BatchNorm{kind}") for kind in _KINDS)
    )
    if _layers.is_torch(first):
        outputs = getattr(first, "out_features", None) or first.out_channels
        is_rows = first.weight.dim() == 2
        if outputs != len(second.running_mean) or (
            is_rows and not isinstance(second, parts.nn.BatchNorm1d)
        ):
            return "it does not normalise the outputs of the layer before it"
        key = (
            type(first),
            type(second),
            repr(first),
            repr(second),
            *_flags(first),
            *_flags(second),
        )
        if not is_plain and key not in probed:
            probed[key] = _folds_exactly(first, second, parts)
        is_plain = is_plain or probed[key]
    return "" if is_plain else "it, or the layer before it, computes more than its base class does"


def _flags(layer: Any) -> list[tuple[str, Any]]:
    return [
        (name, each) for name, each in vars(layer).items() if isinstance(each, (int, float, str))
    ]


def _folds_exactly(first: Any, second: Any, parts: Any) -> bool:
    """For subclasses, such as a convolution that pads, or a BatchNorm with its activation."""
    if not (_layers.takes_one_argument(first) and _layers.takes_one_argument(second)):
        return False
    first, second = _layers.probe_of(first).eval(), _layers.probe_of(second).eval()
    reach = zip(getattr(first, "kernel_size", ()), getattr(first, "dilation", ()))
    inputs = getattr(first, "in_features", None) or first.in_channels
    x = _layers.wide_sample(inputs, *(size * step + 4 for size, step in reach))
    try:
        expected = second(first(x.clone()))
        first, second = parts.fold(first, second)
        found = second(first(x))
    except Exception:  # It does not take such an input.
        return False
    return bool(found.shape == expected.shape and found.allclose(expected, 1e-6, 1e-6))
