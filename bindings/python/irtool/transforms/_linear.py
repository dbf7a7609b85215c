"""Tells linear layers, whatever their class, and how each lays its weight out."""

from __future__ import annotations

from typing import Any

from irtool.transforms._layers import (
    children_of,
    is_torch,
    parameters_of,
    probe_of,
    runs_code_of,
    takes_one_argument,
    wide_sample,
)


class LinearLayers:
    def __init__(self) -> None:
        self._probed: dict[Any, dict[str, bool] | None] = {}

    def layout_of(self, layer: Any) -> dict[str, bool] | None:
        """The settings that tell a conversion how its weight is laid out. None if not linear."""
        if not is_torch(layer):
            from mindspore import nn

            return {} if runs_code_of(layer, nn.Dense) else None
        from torch import nn as torch_nn

        if runs_code_of(layer, torch_nn.Linear):
            return {}
        weights = parameters_of(layer)
        is_plain = weights.keys() - {"bias"} == {"weight"} and weights["weight"].dim() == 2
        if not is_plain or not hasattr(layer, "bias") or children_of(layer) or layer._buffers:
            return None
        settings = [(k, v) for k, v in vars(layer).items() if isinstance(v, (int, float, str))]
        key = (type(layer), weights["weight"].shape, len(weights), *settings)
        if key not in self._probed:
            self._probed[key] = _probe(layer) if takes_one_argument(layer) else None
        return self._probed[key]


def _probe(layer: Any) -> dict[str, bool] | None:
    """Such as transformers' `Conv1D`, whose weight is laid out (in, out)."""
    import torch

    probe = probe_of(layer)
    for weight, layout in ((probe.weight, {}), (probe.weight.T, {"is_transposed": True})):
        x = wide_sample(3, weight.shape[1])
        try:
            expected = torch.nn.functional.linear(x, weight, probe.bias)
            with torch.random.fork_rng([]):
                results = [probe.train(mode)(x.clone()) for mode in (False, True)]
            if all(each.shape == expected.shape and each.allclose(expected) for each in results):
                return layout
        except Exception:  # It does not take such an input.
            continue
    return None
