"""A difference between two releases of a framework that no change of the source can undo."""

from __future__ import annotations

from typing import Any

from .._common.structure import Value
from .._frameworks.base import Setting
from .compare import Tolerance, differ
from .side import Side

BIASED_VARIANCE = (
    "MindSpore 2.0 puts the biased variance into `moving_variance` on the CPU, and later releases "
    "the unbiased one; apart from that factor they agree"
)


def biased_variances(
    old: dict[str, Any], new: dict[str, Any], side: Side, setting: Setting, tolerance: Tolerance
) -> set[str]:
    """The buffers that are OLD's once NEW's factor of n / (n - 1) is taken out."""
    explained = set()
    for key, (kept, count) in side.running_variances(setting).items():
        if isinstance(new.get(key), Value) and key in old:
            biased = kept + (new[key].array - kept) * (count - 1) / count
            expected = Value(biased.astype(new[key].array.dtype), new[key].dtype)
            if not differ({key: old[key]}, {key: expected}, tolerance):
                explained.add(key)
    return explained
