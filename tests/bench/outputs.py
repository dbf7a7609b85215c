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


def _before_choosing(detector, images):
    """A detector keeps its best boxes. With random weights their scores are all but equal, so a
    rounding picks others. These are its raw scores instead, with one fixed box for the later heads.
    """
    detector(images)
    batch = detector.transform(images)[0]
    maps = detector.backbone(batch.tensors)
    if not hasattr(detector, "roi_heads"):
        return detector.head(list(maps.values()))
    found = [detector.rpn.head(list(maps.values()))]
    box = [batch.tensors.new_tensor([[8, 16, 100, 90]])]
    for kind in ("box", "mask", "keypoint"):
        pool, head, predictor = (
            getattr(detector.roi_heads, f"{kind}_{part}")
            for part in ("roi_pool", "head", "predictor")
        )
        if pool is not None:
            found.append(predictor(head(pool(maps, box, batch.image_sizes))))
    return found


def run(network, inputs, as_called=False):
    is_torch = hasattr(network, "modules")
    if is_torch:
        sys.modules["torch"].manual_seed(0)
    with sys.modules["torch"].no_grad() if is_torch else contextlib.nullcontext():
        is_detector = not as_called and ".detection." in str(type(network).__mro__)
        return arrays(_before_choosing(network, *inputs) if is_detector else network(*inputs))


def error_of(old, new):
    """Relative to the largest value of each output."""
    if [each.shape for each in old] != [each.shape for each in new]:
        return np.inf
    pairs = [(a.astype(float), b.astype(float)) for a, b in zip(old, new) if a.size]
    return max((abs(a - b).max() / (abs(a).max() or 1) for a, b in pairs), default=0)
