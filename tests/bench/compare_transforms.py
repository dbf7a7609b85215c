"""Each transform's time or memory: before, after, and with its peer.

    python tests/bench/compare_transforms.py [NANOGPT_FOLDER]

Times are the least of several calls, taken in turn. The memory of training is that of the tensors
which the backward pass keeps. It uses a GPU if there is one, and needs torchvision, peft and
torchao.
"""

import copy
import io
import sys
import time
import types
import warnings
from pathlib import Path

import peft
import torch
import torchvision
from irtool import SymbolTree, transforms
from torch.fx.experimental.optimization import fuse
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MODEL = "distilbert/distilgpt2"


def transformed(network, transform, *arguments, **settings):
    tree = SymbolTree.create(network)
    assert transform(tree, *arguments, **settings)
    return tree.get_network()


def milliseconds(networks, call, rounds):
    times = [[] for _ in networks]
    for _ in range(rounds):
        for network, own in zip(networks, times):
            start = time.perf_counter()
            call(network)
            torch.cuda.synchronize() if DEVICE == "cuda" else None
            own.append(time.perf_counter() - start)
    return [min(each) * 1000 for each in times]


def megabytes_kept(network, tokens):
    """What a forward pass in training leaves allocated, before the backward pass."""
    with torch.profiler.profile(profile_memory=True) as profile:
        loss = network(tokens, labels=tokens, use_cache=False).loss
    field = "self_device_memory_usage" if DEVICE == "cuda" else "self_cpu_memory_usage"
    del loss
    return sum(getattr(event, field) for event in profile.key_averages()) / 1e6


def megabytes_saved(network):
    file = io.BytesIO()
    torch.save(network.state_dict(), file)
    return file.tell() / 1e6


def show(name, unit, figures):
    before, after, peer = figures
    print(
        f"{name:46} {before:8.1f} {after:8.1f} {peer:8.1f} {unit:3} {after / peer:.2f} of the peer",
        flush=True,
    )


def folding():
    network, x = (
        torchvision.models.resnet50().eval().to(DEVICE),
        torch.randn(1, 3, 224, 224).to(DEVICE),
    )
    networks = [network, transformed(network, transforms.fold_batch_norm), fuse(network)]
    with torch.no_grad():
        show("fold, ResNet-50; torch.fx", "ms", milliseconds(networks, lambda each: each(x), 25))


def fusing(folder):
    from attention_in_repositories import by_hand, names_of

    block = names_of(Path(folder, "model.py").resolve())["Block"]
    config = types.SimpleNamespace(n_embd=768, n_head=12, bias=True, dropout=0.0, block_size=1024)
    network, x = by_hand(block, config).eval().to(DEVICE), torch.randn(1, 1024, 768).to(DEVICE)
    networks = [
        network,
        transformed(network, transforms.fuse_attention),
        block(config).eval().to(DEVICE),
    ]
    with torch.no_grad():
        show(
            "fuse, a nanoGPT block; its own fused call",
            "ms",
            milliseconds(networks, lambda each: each(x), 10),
        )


def losses(network, batches):
    torch.manual_seed(0)
    optimiser = torch.optim.AdamW(
        [each for each in network.parameters() if each.requires_grad], 1e-3
    )
    for batch in batches:
        loss = network.train()(batch, labels=batch).loss
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        yield loss.item()


def adapting(network, tokens):
    ours = transformed(network, transforms.add_lora, "*.c_attn", rank=8)
    settings = peft.LoraConfig(r=8, lora_alpha=8, target_modules=["c_attn"], fan_in_fan_out=True)
    theirs = peft.get_peft_model(copy.deepcopy(network), settings)
    for name, each in ours.named_parameters():
        if "lora_" in name:
            theirs.base_model.model.get_parameter(f"{name}.default.weight").data.copy_(each)
    batches = tokens[:, :480].reshape(20, 1, 24)
    found, expected = (list(losses(each, batches)) for each in (ours, theirs))
    gap = max(abs(a - b) for a, b in zip(found, expected))
    print(f"LoRA: 20 losses from {found[0]:.3f} to {found[-1]:.3f}, at most {gap:.1e} from PEFT's")
    networks = [copy.deepcopy(network).train(), ours, theirs]
    step = lambda each: each(tokens[:, :64], labels=tokens[:, :64]).loss.backward()  # noqa: E731
    show("LoRA, a step of distilgpt2; PEFT", "ms", milliseconds(networks, step, 6))
    show(
        "LoRA, kept for the backward pass",
        "MB",
        [megabytes_kept(each, tokens) for each in networks],
    )


def checkpointing(network, tokens):
    theirs = copy.deepcopy(network)
    theirs.gradient_checkpointing_enable()
    networks = [
        copy.deepcopy(network),
        transformed(network, transforms.checkpoint_activations),
        theirs,
    ]
    step = lambda each: each.train()(tokens[:, :64], labels=tokens[:, :64]).loss.backward()  # noqa: E731
    show("checkpoint, a step; transformers' own", "ms", milliseconds(networks, step, 4))
    show(
        "checkpoint, kept for the backward pass",
        "MB",
        [megabytes_kept(each, tokens) for each in networks],
    )


def quantising(network, tokens):
    from torchao.quantization import Int8WeightOnlyConfig, quantize_

    theirs = copy.deepcopy(network)
    for path, layer in list(theirs.named_modules()):
        if isinstance(layer, Conv1D):  # torchao takes only a Linear.
            linear = torch.nn.Linear(*layer.weight.shape)
            linear.weight.data, linear.bias = layer.weight.data.T.contiguous(), layer.bias
            theirs.set_submodule(path, linear)
    quantize_(theirs.transformer, Int8WeightOnlyConfig())
    networks = [network, transformed(network, transforms.quantise_weights), theirs]
    show("int8, distilgpt2's weights; torchao", "MB", list(map(megabytes_saved, networks)))
    with torch.no_grad():
        show("int8, a call", "ms", milliseconds(networks, lambda each: each(tokens[:, :128]), 5))
        grouped = transformed(network, transforms.quantise_weights, group_size=128)
        choices = [each(tokens).logits.argmax(-1) for each in (*networks, grouped)]
    shares = [f"{(each == choices[0]).float().mean():.1%}" for each in choices[1:]]
    print(
        "int8, same next token: {} per channel, {} with torchao, {} in groups of 128".format(
            *shares
        )
    )


def main():
    warnings.simplefilter("ignore")
    print(f"{'on ' + DEVICE:46}   before    after     peer")
    folding()
    for folder in sys.argv[1:]:
        fusing(folder)
    network = AutoModelForCausalLM.from_pretrained(MODEL).eval().to(DEVICE)
    page = Path(__file__).with_name("page.txt").read_text(encoding="utf-8")
    tokens = AutoTokenizer.from_pretrained(MODEL)(page, return_tensors="pt").input_ids.to(DEVICE)
    for measure in (adapting, checkpointing, quantising):
        measure(network, tokens)


if __name__ == "__main__":
    main()
