"""Swaps a network's linear layers for ones with int8 weights, for inference.

Usage: quantise_weights.py [GROUP_SIZE [MODEL]]. It quantises a language model from Hugging Face,
distilgpt2 by default, and compares its predictions on a page of text. That needs transformers.
"""

import sys
from collections import Counter
from pathlib import Path

import torch
from irtool import Node, SymbolTree
from torch import nn

LONGEST_SIDE = 65535  # Of a weight that the Ascend operator takes.


class Int8Linear(nn.Module):
    """Computes `x @ ((weight + offset) * scale) + bias`, with `weight` laid out (in, out).

    There is a scale and an offset for each output channel, or for each `group` inputs of one.
    """

    def __init__(self, weight, bias=None, group=0):
        super().__init__()
        if group < 0 or group % 32:
            raise ValueError(f"a group size is 0 or a multiple of 32, not {group}")
        self.group = group if group < len(weight) else 0
        weight = weight.detach()
        parts = weight.float().split(self.group or len(weight))
        low = torch.stack([part.amin(0) for part in parts]).clamp(max=0)
        high = torch.stack([part.amax(0) for part in parts]).clamp(min=0)
        # Rounded first, so that the integers are chosen for the scale that is stored.
        scale = ((high - low) / 255).to(weight.dtype).clamp(min=torch.finfo(weight.dtype).tiny)
        offset = (low / scale).round() + 128  # It is added, so it is minus the zero point.
        steps = weight.float() / self.spread(scale, len(weight)) - self.spread(offset, len(weight))
        self.register_buffer("weight", steps.round().clamp(-128, 127).to(torch.int8).contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("offset", offset.to(weight.dtype))
        self.register_buffer("bias", None if bias is None else bias.detach().clone())

    def spread(self, by_group, rows):
        return by_group.repeat_interleave(self.group, 0)[:rows] if self.group else by_group

    def forward(self, x):
        rows = x.reshape(-1, x.shape[-1])
        on_ascend = x.device.type == "npu" and max(self.weight.shape) <= LONGEST_SIDE
        y = self.multiply_on_ascend(rows) if on_ascend else self.multiply(rows)
        return y.reshape(*x.shape[:-1], self.weight.shape[1])

    def multiply(self, rows):
        scale, offset = (self.spread(each, len(self.weight)) for each in (self.scale, self.offset))
        y = rows @ ((self.weight + offset) * scale).to(rows.dtype)
        return y if self.bias is None else y + self.bias

    def multiply_on_ascend(self, rows):
        import torch_npu

        # The operator takes half precision only, and with bfloat16 a float32 bias.
        half = torch.bfloat16 if rows.dtype == torch.bfloat16 else torch.float16
        bias_type = torch.float32 if half == torch.bfloat16 else half
        return torch_npu.npu_weight_quant_batchmatmul(
            rows.to(half),
            self.weight,
            self.scale.to(half),
            antiquant_offset=self.offset.to(half),
            bias=None if self.bias is None else self.bias.to(bias_type),
            antiquant_group_size=self.group,
        ).to(rows.dtype)


def quantise(network, group=0, transposed=()):
    """Returns a new network. `transposed` are further classes, whose weight is laid out (in, out).

    A layer whose weight is tied to another's stays, since its floats would be kept anyway.
    """
    owners = Counter(id(each) for layer in network.modules() for each in layer.parameters(False))
    tree = SymbolTree.create(network)
    swapped = {}
    for node in [node for kind in (nn.Linear, *transposed) for node in tree.find(kind)]:
        old = node.get_instance()
        if owners[id(old.weight)] > 1:
            continue
        if old not in swapped:
            weight = old.weight.T if isinstance(old, nn.Linear) else old.weight
            swapped[old] = Int8Linear(weight, old.bias, group)
        call = node.get_targets(), node.get_args(), node.get_kwargs()
        tree.replace(node, [Node.create_call_cell(swapped[old], *call, f"{node.get_name()}_int8")])

    # `replace` keeps the old layers, for the sake of checkpoints.
    result = tree.get_network()
    unused = {id(old.weight) for old in swapped}
    for parent in list(result.modules()):
        for name, child in list(parent.named_children()):
            if id(getattr(child, "weight", None)) in unused:
                delattr(parent, name)
    return result


def megabytes(network):
    return sum(each.nbytes for each in [*network.parameters(), *network.buffers()]) / 1e6


def main(group="0", name="distilbert/distilgpt2"):
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.pytorch_utils import Conv1D

    original = AutoModelForCausalLM.from_pretrained(name).eval()
    quantised = quantise(original, int(group), transposed=[Conv1D])
    page = Path(__file__).with_name("page.txt").read_text(encoding="utf-8")
    tokens = AutoTokenizer.from_pretrained(name)(page, return_tensors="pt").input_ids
    with torch.no_grad():
        before, after = (each(tokens, labels=tokens) for each in (original, quantised))

    agreeing = before.logits.argmax(-1) == after.logits.argmax(-1)
    error = (before.logits.softmax(-1) - after.logits.softmax(-1)).abs().max()
    print(f"size: {megabytes(original):.1f} MB before, {megabytes(quantised):.1f} MB after")
    print(f"perplexity: {before.loss.exp():.2f} before, {after.loss.exp():.2f} after")
    print(f"largest error in a probability: {error:.3f}")
    print(f"same next token: {agreeing.float().mean():.1%} of {agreeing.numel()} positions")


if __name__ == "__main__":
    main(*sys.argv[1:])
