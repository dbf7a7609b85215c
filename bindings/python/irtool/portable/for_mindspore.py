"""What edits put into a MindSpore network."""

import contextlib
import copy
import functools
import math
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import nn, ops


def parameter_names(network: nn.Cell) -> Any:
    return [(path, each, each.name) for path, each in network.parameters_and_names()]


def restore_names(network: nn.Cell, names: Any) -> None:
    """MindSpore renames the parameters of a cell that is assigned, and checkpoints go by name."""
    parameters = dict(network.parameters_and_names())
    present = set(map(id, parameters.values()))
    kept = {id(each): name for _, each, name in names}
    prefixes = {"": ""}  # As if no CellList had renumbered its children.
    for path, cell in list(network.cells_and_names())[1:]:
        holder, _, key = path.rpartition(".")
        prefixes[path] = f"{prefixes[holder]}{vars(cell).pop('key_in_list', key)}."
    freed = {path: name for path, each, name in names if id(each) not in present}
    taken = {name for key, name in kept.items() if key in present}
    for path, each in parameters.items():
        holder, _, own = path.rpartition(".")
        name = prefixes[holder] + own if holder in prefixes else path
        name = freed.get(name, name)
        while name in taken and id(each) not in kept:
            name += "_"
        each.name = kept.get(id(each), name)
        taken.add(each.name)


def insert_layer(container: nn.Cell, index: int, key: str, layer: nn.Cell) -> None:
    """The other children of a SequentialCell keep their keys."""
    if not hasattr(container, "cell_list"):
        for own, cell in [*container._cells.items(), (key, layer)]:
            vars(cell).setdefault("key_in_list", own)
        container.insert(index, layer)
        return
    layers = list(container._cells.items())
    layers.insert(index, (key, layer))
    container._cells.clear()
    container._cells.update(layers)
    container.cell_list.insert(index, layer)
    container._is_dynamic_name.insert(index, False)


class ExtraOutput(nn.Cell):
    """Keeps a value until the network returns."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.output_name = name
        self.kept: Any = {}

    def construct(self, x: Any) -> Any:
        raise RuntimeError("a network with an added output cannot run in graph mode")

    def __call__(self, x: Any) -> Any:
        self.kept["value"] = x.copy() if isinstance(x, ms.Tensor) else x  # It may be overwritten.
        return x


def with_extra_outputs(network: nn.Cell, _: Any, result: Any) -> Any:
    cells = [cell for _, cell in network.cells_and_names() if "output_name" in vars(cell)]
    return result, {cell.output_name: cell.kept.pop("value", None) for cell in cells}


def return_extra_outputs(network: nn.Cell) -> None:
    network.register_forward_hook(with_extra_outputs)


def floats_of(tensor: ms.Tensor) -> Any:
    tensor = tensor.init_data() if tensor.has_init else tensor
    return (
        (tensor.astype(ms.float32) if tensor.dtype == ms.bfloat16 else tensor)
        .asnumpy()
        .astype(float)
    )


def set_parameter(cell: nn.Cell, name: str, values: Any, dtype: Any, trains: bool) -> None:
    tensor = ms.Tensor(np.ascontiguousarray(values)).astype(dtype)
    setattr(cell, name, ms.Parameter(tensor, name=name, requires_grad=trains))


class FoldedNorm(nn.Cell):
    """Stands where a BatchNorm was."""

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        if self.training:
            raise RuntimeError("BatchNorm was folded, so this network cannot train")
        return x


def fold(layer: nn.Cell, norm: nn.Cell) -> Any:
    """Moves a BatchNorm's statistics into the weight and bias of the convolution before it."""
    scale = floats_of(norm.gamma) / np.sqrt(floats_of(norm.moving_variance) + norm.eps)
    bias = (floats_of(layer.bias) if layer.has_bias else 0) - floats_of(norm.moving_mean)
    weight, dtype, trains = floats_of(layer.weight), layer.weight.dtype, layer.weight.requires_grad
    if any("Transpose" in cls.__name__ for cls in type(layer).__mro__):
        scaled = weight.reshape(layer.group, -1, weight.shape[1], weight[0, 0].size)
        scaled = scaled * scale.reshape(layer.group, 1, -1, 1)
    else:
        scaled = weight.reshape(len(scale), -1) * scale[:, None]
    set_parameter(layer, "weight", scaled.reshape(weight.shape), dtype, trains)
    set_parameter(layer, "bias", bias * scale + floats_of(norm.beta), dtype, trains)
    layer.has_bias = True
    return layer, FoldedNorm().set_train(norm.training)


def zero_scores(query: ms.Tensor, key: ms.Tensor) -> ms.Tensor:
    """Zeros in the shape of the product of `query` with the transpose of `key`."""
    return ops.zeros_like(query[..., :1]) + ops.zeros_like(key[..., :1]).swapaxes(-2, -1)


def is_on_ascend() -> bool:
    return bool(ms.get_context("device_target") == "Ascend")


def fused_attention(
    query: ms.Tensor,
    key: ms.Tensor,
    value: ms.Tensor,
    scale: Any = 1.0,
    bias: Any = None,
    hidden: Any = None,
    dropout: Any = None,
    dim: int = -1,
    is_reshaped: bool = False,
) -> ms.Tensor:
    """`dropout(softmax(query @ key.mT * scale + bias, dim)) @ value`, but not where `hidden`.

    Only Ascend has a fused kernel, for four dimensions in half precision.
    """
    rate = isinstance(dropout, float)
    drops = dropout > 0 if rate else dropout is not None and dropout.training
    is_plain = bias is None and hidden is None and not drops and not isinstance(scale, ms.Tensor)
    is_half = query.dtype in (ms.float16, ms.bfloat16) and query.dtype == key.dtype == value.dtype
    fits = query.ndim == 4 and dim in (-1, 3) and query.shape[:2] == key.shape[:2]
    fits = fits and key.shape == value.shape and key.shape[-1] % 16 == 0 and key.shape[-1] <= 512
    if is_plain and is_half and fits and is_on_ascend():
        return ops.flash_attention_score(
            query, key, value, query.shape[1], scalar_value=float(scale), input_layout="BNSD"
        )
    scores = ops.matmul(query, key.swapaxes(-2, -1)) * scale
    scores = scores if scores.dtype == ms.float64 else scores.astype(ms.float32)
    scores = scores if hidden is None else ops.masked_fill(scores, hidden, -1e30)
    scores = scores.reshape(bias.shape) if is_reshaped else scores
    weights = ops.softmax(scores if bias is None else scores + bias, dim)
    if drops:
        weights = ops.dropout(weights, dropout) if rate else dropout(weights)
    return ops.matmul(weights.astype(value.dtype), value)


class LoraLinear(nn.Dense):
    """A linear layer, plus `lora_B @ lora_A`. `add_adapter` makes one."""

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        kept = ops.dropout(x, self.lora_dropout) if self.training and self.lora_dropout else x
        change = ops.dense(ops.dense(kept, self.lora_A), self.lora_B) * self.lora_scale
        y = ops.dense(x, self.weight, self.bias) + change
        return y if self.activation is None else self.activation(y)


def add_adapter(layer: nn.Cell, rank: int, alpha: float, dropout: float = 0.0) -> nn.Cell:
    (outputs, inputs), dtype = layer.weight.shape, layer.weight.dtype
    start = np.random.uniform(-1, 1, (rank, inputs)) / math.sqrt(inputs)
    set_parameter(layer, "lora_A", start, dtype, True)
    set_parameter(layer, "lora_B", np.zeros((outputs, rank)), dtype, True)
    layer.lora_scale, layer.lora_dropout = alpha / rank, dropout
    layer.plain_class, layer.__class__ = type(layer), LoraLinear
    return layer


def merge_adapter(layer: nn.Cell) -> nn.Cell:
    change = floats_of(layer.lora_B) @ floats_of(layer.lora_A) * layer.lora_scale
    old = layer.weight
    set_parameter(layer, "weight", floats_of(old) + change, old.dtype, old.requires_grad)
    layer.__class__ = layer.plain_class
    del layer.lora_A, layer.lora_B, layer.lora_scale, layer.lora_dropout, layer.plain_class
    return layer


def train_only_adapters(network: nn.Cell) -> None:
    for path, parameter in network.parameters_and_names():
        parameter.requires_grad = path.endswith(("lora_A", "lora_B"))


@contextlib.contextmanager
def same_dropout(cell: nn.Cell, masks: Any, is_repeat: bool) -> Any:
    """MindSpore would draw new masks when it runs the cell again, and count its batch twice."""
    cells = [each for _, each in cell.cells_and_names() if each.training]
    dropouts = [each for each in cells if isinstance(each, nn.Dropout) and each.p != 0]
    norms = [each for each in cells if is_repeat and hasattr(each, "moving_mean")]
    statistics = [each for norm in norms for each in (norm.moving_mean, norm.moving_variance)]
    counted = [ms.Tensor(each.asnumpy()) for each in statistics]
    recorded = iter(masks)

    def drop(layer: nn.Cell, x: ms.Tensor) -> ms.Tensor:
        if not is_repeat:
            with ms._no_grad():
                mask = type(layer).construct(layer, ops.ones_like(x))
                masks.append((mask > 0, mask.max()))
        kept, scale = next(recorded)
        return x * (kept * scale)

    for each in dropouts:
        vars(each)["construct"] = functools.partial(drop, each)
    try:
        yield
    finally:
        for each in dropouts:
            del vars(each)["construct"]
        for statistic, value in zip(statistics, counted):
            statistic.set_data(value)


def run_recomputed(cell: nn.Cell, /, *args: Any, **kwargs: Any) -> Any:
    """The backward pass runs the cell again, on the arguments and attributes that it has now."""

    def snapshot(value: Any) -> Any:
        if type(value) is dict:
            return {key: snapshot(item) for key, item in value.items()}
        return type(value)(map(snapshot, value)) if type(value) in (list, tuple) else value

    masks: Any = []
    kept, first = snapshot((args, kwargs)), [(args, kwargs)]
    tables = [vars(each) for _, each in cell.cells_and_names()]
    states = [{k: snapshot(v) for k, v in each.items() if k[0] != "_"} for each in tables]

    def run() -> Any:
        with same_dropout(cell, masks, is_repeat=not first):
            if first:
                args, kwargs = first.pop()
                return cell.construct(*args, **kwargs)
            args, kwargs = snapshot(kept)
            current = [{key: table[key] for key in state} for table, state in zip(tables, states)]
            try:
                for table, state in zip(tables, states):
                    table.update(snapshot(state))
                return cell.construct(*args, **kwargs)
            finally:
                for table, state in zip(tables, current):
                    table.update(state)

    # Stopping early can break MindSpore's record of the pass.
    return ms.recompute(run, use_reentrant=False, early_stop=False)


def recompute_activations(cell: nn.Cell) -> None:
    cell.recompute(use_reentrant=False)
    vars(cell)["_recompute_cell"] = functools.partial(run_recomputed, cell)
    for _, each in cell.cells_and_names():  # Graph mode must run these once.
        for name in ("bn_train", "dropout"):
            if isinstance(getattr(each, name, None), ops.Primitive):
                setattr(each, name, copy.deepcopy(getattr(each, name)).recompute(False))


class Int8Linear(nn.Dense):
    """Computes `x @ ((int8_weight + offset) * scale) + bias`. `to_int8` makes one."""

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        rows, scale, offset = self.int8_weight.shape[0], self.scale, self.offset
        if self.group:
            scale = ops.repeat_elements(scale, self.group, 0)[:rows]
            offset = ops.repeat_elements(offset, self.group, 0)[:rows]
        y = ops.matmul(x, (self.int8_weight.astype(scale.dtype) + offset) * scale)
        y = y if self.bias is None else y + self.bias
        return y if self.activation is None else self.activation(y)


def to_int8(layer: nn.Cell, group_size: int = 0) -> nn.Cell:
    """There is a scale and an offset for each output, or for each `group_size` inputs of one."""
    weight, dtype = floats_of(layer.weight).T, layer.weight.dtype
    del layer.weight
    layer.__class__, layer.group = Int8Linear, group_size if group_size < len(weight) else 0
    size = layer.group or len(weight)
    starts, groups = np.arange(0, len(weight), size), np.arange(len(weight)) // size
    low = np.minimum.reduceat(weight, starts).clip(max=0)
    high = np.maximum.reduceat(weight, starts).clip(min=0)
    # Stored first, so that the integers are chosen for the scale as it is rounded.
    least = 2.0**-14 if dtype == ms.float16 else 2.0**-126
    set_parameter(layer, "scale", ((high - low) / 255).clip(min=least), dtype, False)
    scale = floats_of(layer.scale)
    offset = (low / scale).round() + 128  # It is added, so it is minus the zero point.
    set_parameter(layer, "offset", offset, dtype, False)
    steps = (weight / scale[groups] - offset[groups]).round().clip(-128, 127)
    set_parameter(layer, "int8_weight", steps.astype(np.int8), ms.int8, False)
    return layer
