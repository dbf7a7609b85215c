"""What edits put into a PyTorch network."""

import copy
import functools
import importlib
import math
from typing import Any

import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint


def insert_layer(container: nn.Module, index: int, key: str, layer: nn.Module) -> None:
    """The other children keep their keys, so that checkpoints load."""
    layers = list(container._modules.items())
    layers.insert(index, (key, layer))
    container._modules.clear()
    container._modules.update(layers)


class ExtraOutput(nn.Module):
    """Keeps a value until the network returns."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.output_name = name
        self.value = None

    def forward(self, x: Any) -> Any:
        self.value = x.clone() if torch.is_tensor(x) else x  # Later code may overwrite it.
        return x


def with_extra_outputs(network: nn.Module, _: Any, result: Any) -> Any:
    extras = {}
    for layer in network.modules():
        if "output_name" in vars(layer):
            extras[layer.output_name], layer.value = layer.value, None
    return result, extras


def return_extra_outputs(network: nn.Module) -> None:
    network.register_forward_hook(with_extra_outputs)


class FoldedNorm(nn.Module):
    """Stands where a BatchNorm was, and runs only what that ran after normalising."""

    def __init__(self, norm: nn.Module, needs_rows: bool) -> None:
        super().__init__()
        self.training = norm.training
        self.needs_rows = needs_rows
        for name, layer in norm.named_children():
            self.add_module(name, layer)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.training:
            raise RuntimeError("BatchNorm was folded, so this network cannot train: call eval()")
        if self.needs_rows and x.dim() != 2:
            raise RuntimeError("BatchNorm was folded into a Linear, which needs a 2-D input")
        for layer in self.children():
            x = layer(x)
        return x


def fold(layer: nn.Module, norm: nn.Module) -> Any:
    """Moves a BatchNorm's statistics into the weight and bias of the layer before it."""
    weight = layer.weight.detach()
    exact = torch.promote_types(weight.dtype, torch.float32)
    with torch.no_grad():
        scale = (norm.running_var.to(exact) + norm.eps).rsqrt()
        scale = scale if norm.weight is None else scale * norm.weight
        bias = scale * ((0 if layer.bias is None else layer.bias) - norm.running_mean.to(exact))
        bias = bias if norm.bias is None else bias + norm.bias
    if getattr(layer, "transposed", False):
        scaled = weight.reshape(layer.groups, -1, weight.shape[1], weight[0, 0].numel())
        scaled = scaled * scale.reshape(layer.groups, 1, -1, 1)
    else:
        scaled = weight.flatten(1) * scale[:, None]
    trains = layer.weight.requires_grad
    layer.weight = nn.Parameter(torch.empty_like(weight).copy_(scaled.reshape_as(weight)), trains)
    layer.bias = nn.Parameter(bias.to(weight.dtype), trains)
    return layer, FoldedNorm(norm, needs_rows=weight.dim() == 2)


def zero_scores(query: torch.Tensor, key: torch.Tensor) -> torch.Tensor:
    """Zeros in the shape of `query @ key.mT`, which take no memory."""
    batch = torch.broadcast_shapes(query.shape[:-2], key.shape[:-2])
    return query.new_zeros(()).expand(*batch, query.shape[-2], key.shape[-2])


def fused_attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    scale: Any = 1.0,
    bias: Any = None,
    hidden: Any = None,
    dropout: Any = 0.0,
    dim: int = -1,
    is_causal: bool = False,
    is_reshaped: bool = False,
) -> torch.Tensor:
    """`dropout(softmax(query @ key.mT * scale + bias, dim)) @ value`, but not where `hidden`."""
    if isinstance(dropout, nn.Module):
        dropout = 0.0 if isinstance(dropout, nn.Identity) or not dropout.training else dropout.p
    if torch.is_tensor(scale) and scale.shape[-1:] in ((), (1,)):
        query, scale = query * scale, 1.0
    query, key = query.to(value.dtype), key.to(value.dtype)
    shape = (*query.shape[:-1], key.shape[-2])
    bias = bias.to(query) if torch.is_tensor(bias) and bias.dim() > 0 else None
    is_causal = is_causal and bias is None and hidden.shape[-2:] == shape[-2:]
    if is_causal:  # A checkpoint may have brought another mask.
        later = hidden.new_ones(shape[-2:]).triu(1)
        torch._assert_async((hidden == later).all(), "the mask is no longer the causal one")
    elif hidden is not None:
        empty = hidden.all(-1, keepdim=True)  # Such a row attends evenly to all keys.
        query = query.masked_fill(empty, 0)
        bias = query.new_zeros(()) if bias is None else bias
        bias = bias.masked_fill(hidden, -math.inf).masked_fill(empty, 0)
    is_reshaped = is_reshaped and bias.shape != shape
    if torch.is_tensor(scale) or is_reshaped or dim not in (-1, len(shape) - 1):
        scores = query @ key.transpose(-2, -1) * scale  # The fused call cannot do these.
        scores = scores.reshape(bias.shape) if is_reshaped else scores
        scores = scores.masked_fill(hidden, -math.inf) if is_causal else scores
        return F.dropout((scores if bias is None else scores + bias).softmax(dim), dropout) @ value
    if bias is not None:
        query = query.expand(*torch.broadcast_shapes(query.shape[:-2], bias.shape[:-2]), -1, -1)
        bias = bias[(None,) * (query.dim() - bias.dim())]
    return F.scaled_dot_product_attention(query, key, value, bias, dropout, is_causal, scale=scale)


class LoraLinear(nn.Linear):
    """A linear layer, plus `lora_B @ lora_A`. `add_adapter` makes one."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        x = F.dropout(input, self.lora_dropout, self.training)
        change = F.linear(F.linear(x, self.lora_A), self.lora_B) * self.lora_scale
        return (
            F.linear(input, self.weight.T if self.is_transposed else self.weight, self.bias)
            + change
        )


def add_adapter(
    layer: nn.Module, rank: int, alpha: float, dropout: float = 0.0, is_transposed: bool = False
) -> nn.Module:
    outputs, inputs = (layer.weight.T if is_transposed else layer.weight).shape
    layer.out_features, layer.in_features = outputs, inputs
    layer.lora_A = nn.Parameter(layer.weight.new_empty(rank, inputs))
    layer.lora_B = nn.Parameter(layer.weight.new_zeros(outputs, rank))
    nn.init.kaiming_uniform_(layer.lora_A, a=math.sqrt(5))
    layer.lora_scale, layer.lora_dropout, layer.is_transposed = alpha / rank, dropout, is_transposed
    layer.plain_class, layer.__class__ = type(layer), LoraLinear
    return layer


def merge_adapter(layer: nn.Module) -> nn.Module:
    with torch.no_grad():
        change = (layer.lora_B @ layer.lora_A * layer.lora_scale).to(layer.weight.device)
        merged = layer.weight + (change.T if layer.is_transposed else change)
    layer.weight = nn.Parameter(merged.to(layer.weight.dtype), layer.weight.requires_grad)
    layer.__class__ = layer.plain_class
    del layer.lora_A, layer.lora_B, layer.lora_scale, layer.lora_dropout
    del layer.is_transposed, layer.plain_class
    if not isinstance(layer, nn.Linear):
        del layer.in_features, layer.out_features
    return layer


def train_only_adapters(network: nn.Module) -> None:
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(name.endswith(("lora_A", "lora_B")))


def snapshot(value: Any, clones: bool, seen: Any) -> Any:
    """A copy that later changes to a list or a cache do not reach. Only `clones` copies tensors."""
    if id(value) in seen or torch.is_tensor(value):
        return seen.setdefault(
            id(value), value.clone() if clones and id(value) not in seen else value
        )
    if isinstance(value, tuple):
        items = [snapshot(item, clones, seen) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if callable(value) or not (isinstance(value, (list, dict)) or hasattr(value, "__dict__")):
        return value
    made = seen[id(value)] = copy.copy(value)
    parts = made if isinstance(made, (list, dict)) else vars(made)
    for key in range(len(parts)) if isinstance(parts, list) else list(parts):
        parts[key] = snapshot(parts[key], clones, seen)
    return made


def state_of(attributes: Any) -> Any:
    """A copy of its attributes that a call does not change. Only buffers are cloned."""
    state = {
        k: copy.copy(v) if isinstance(v, (list, dict, set)) and v else v
        for k, v in attributes.items()
    }
    state.update({k: type(v)() for k, v in state.items() if type(v) in (list, dict, set) and not v})
    return {**state, "_buffers": snapshot(attributes["_buffers"], True, {})}


def run_checkpointed(layer: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
    """The backward pass runs the layer again, on the arguments and state that it has now."""
    if not torch.is_grad_enabled():
        return type(layer).forward(layer, *args, **kwargs)
    tensors: Any = {}
    clones = getattr(layer, "writes_arguments", True)
    snapshot((args, kwargs), False, tensors)
    versions = [(each, each._version) for each in tensors.values() if torch.is_tensor(each)]
    kept = snapshot((args, kwargs), clones, {})
    states = {each: state_of(vars(each)) for each in layer.modules()}
    first = [(args, kwargs)]

    def run(*_: Any) -> Any:
        if first:
            args, kwargs = first.pop()
            return type(layer).forward(layer, *args, **kwargs)
        args, kwargs = snapshot(kept, clones, {})
        current = {each: vars(each) for each in states}
        try:
            for each, state in states.items():
                object.__setattr__(each, "__dict__", state_of(state))
            return type(layer).forward(layer, *args, **kwargs)
        finally:
            for each, state in current.items():
                object.__setattr__(each, "__dict__", state)

    result = checkpoint(run, *kept[0], *kept[1].values(), use_reentrant=False)
    layer.writes_arguments = any(each._version != version for each, version in versions)
    return result


def recompute_activations(layer: nn.Module) -> None:
    layer.forward = functools.partial(run_checkpointed, layer)


class Int8Linear(nn.Linear):
    """Computes `x @ ((int8_weight + offset) * scale) + bias`. `to_int8` makes one."""

    @property
    def weight(self) -> torch.Tensor:
        """In floats, and laid out as it was."""
        return self.restored() if self.is_transposed else self.restored().T

    def spread(self, by_group: torch.Tensor, rows: int) -> torch.Tensor:
        return by_group.repeat_interleave(self.group, 0)[:rows] if self.group else by_group

    def restored(self) -> torch.Tensor:
        rows = self.int8_weight.shape[0]
        return (self.int8_weight + self.spread(self.offset, rows)) * self.spread(self.scale, rows)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if input.device.type == "npu" and max(self.int8_weight.shape) <= 65535:
            rows = self.multiply_on_ascend(input.reshape(-1, input.shape[-1]))
            return rows.reshape(*input.shape[:-1], self.int8_weight.shape[1])
        return F.linear(input, self.restored().T, self.bias)

    def multiply_on_ascend(self, rows: torch.Tensor) -> torch.Tensor:
        # The operator takes half precision only, and with bfloat16 a float32 bias.
        half = torch.bfloat16 if rows.dtype == torch.bfloat16 else torch.float16
        bias_type = torch.float32 if half == torch.bfloat16 else half
        torch_npu = importlib.import_module("torch_npu")
        result = torch_npu.npu_weight_quant_batchmatmul(
            rows.to(half),
            self.int8_weight,
            self.scale.to(half),
            antiquant_offset=self.offset.to(half),
            bias=None if self.bias is None else self.bias.to(bias_type),
            antiquant_group_size=self.group,
        )
        return result.to(rows.dtype)


def to_int8(layer: nn.Module, group_size: int = 0, is_transposed: bool = False) -> nn.Module:
    """There is a scale and an offset for each output, or for each `group_size` inputs of one."""
    dtype = layer.weight.dtype
    weight = (layer.weight if is_transposed else layer.weight.T).detach().float()
    layer.in_features, layer.out_features = weight.shape
    del layer.weight
    layer.__class__, layer.is_transposed = Int8Linear, is_transposed
    layer.group = group_size if group_size < len(weight) else 0
    parts = weight.split(layer.group or len(weight))
    low = torch.stack([part.amin(0) for part in parts]).clamp(max=0)
    high = torch.stack([part.amax(0) for part in parts]).clamp(min=0)
    # Rounded first, so that the integers are chosen for the scale that is stored.
    scale = ((high - low) / 255).to(dtype).clamp(min=torch.finfo(dtype).tiny)
    offset = (low / scale).round() + 128  # It is added, so it is minus the zero point.
    steps = weight / layer.spread(scale, len(weight)) - layer.spread(offset, len(weight))
    layer.register_buffer("int8_weight", steps.round().clamp(-128, 127).to(torch.int8).contiguous())
    layer.register_buffer("scale", scale)
    layer.register_buffer("offset", offset.to(dtype))
    return layer
