"""Fuses the attention layers of public repositories and of timm, and compares their results.

    python tests/bench/attention_in_repositories.py FOLDER

FOLDER has a checkout of each repository below, as OWNER+NAME. It needs einops and timm. Each
place in the source counts once. One whose weights the code returns or uses is to be left.
"""

import ast
import importlib
import os
import re
import sys
import types
import warnings
from pathlib import Path

os.environ["TIMM_FUSED_ATTN"] = "0"

import timm
import torch
from irtool import SymbolTree, transforms
from model_sets import smallest
from outputs import error_of, run
from transform_models import stir

X, QKV, IMAGE = "r(2, 16, 32)", "r(2, 4, 16, 8), r(2, 4, 16, 8), r(2, 4, 16, 8)", "r(2, 32, 4, 4)"
GPT = (
    "S(n_embd=32, n_head=4, bias=True, dropout=0.1, block_size=32, attn_pdrop=0.1, resid_pdrop=0.1)"
)
VIT = "S(hidden_size=32, transformer={'num_heads': 4, 'attention_dropout_rate': 0.1})"
VITS = "vit simple_vit deepvit cait cross_vit pit regionvit"
# Those of timm that the smallest model of each family does not have.
TIMM_LAYERS = [
    ("layers.attention2d.Attention2d(32, num_heads=4)", IMAGE),
    ("layers.attention2d.MultiQueryAttention2d(32, num_heads=4, key_dim=8, value_dim=8)", IMAGE),
    ("layers.attention2d.MultiQueryAttentionV2(32, num_heads=4)", IMAGE),
    ("layers.attention_pool.AttentionPoolLatent(32)", X),
    ("layers.attention_pool2d.AttentionPool2d(32, 4, num_heads=4)", IMAGE),
    ("layers.attention_pool2d.RotAttentionPool2d(32, num_heads=4)", IMAGE),
    ("layers.bottleneck_attn.BottleneckAttn(32, feat_size=4)", IMAGE),
    ("layers.halo_attn.HaloAttn(32, num_heads=4, block_size=2, halo_size=1)", IMAGE),
    ("layers.non_local_attn.NonLocalAttn(32)", IMAGE),
    ("models.fastvit.Attention(32)", IMAGE),
]
# The file, the layer, and the arguments of its call.
LAYERS = {
    "karpathy+nanoGPT": [("model.py", f"by_hand(CausalSelfAttention, {GPT})", X)],
    "karpathy+minGPT": [("mingpt/model.py", f"CausalSelfAttention({GPT})", X)],
    "microsoft+Swin-Transformer": [
        (f"models/{name}.py", "WindowAttention(32, (4, 4), 4)", f"{X}, r(2, 16, 16)")
        for name in ("swin_transformer", "swin_transformer_v2", "swin_transformer_moe")
    ],
    "facebookresearch+dino": [("vision_transformer.py", "Attention(32, 4)", X)],
    "facebookresearch+segment-anything": [
        ("segment_anything/modeling/transformer.py", "Attention(32, 4)", f"{X}, {X}, {X}"),
        (
            "segment_anything/modeling/image_encoder.py",
            "Attention(32, 4, use_rel_pos=True, input_size=(4, 4))",
            "r(2, 4, 4, 32)",
        ),
    ],
    "jadore801120+attention-is-all-you-need-pytorch": [
        ("transformer/Modules.py", "ScaledDotProductAttention(3.0)", QKV)
    ],
    "hyunwoongko+transformer": [
        ("models/layers/scale_dot_product_attention.py", "ScaleDotProductAttention()", QKV)
    ],
    "whai362+PVT": [
        (f"classification/{name}.py", "Attention(32, 4, sr_ratio=2)", f"{X}, 4, 4")
        for name in ("pvt", "pvt_v2")
    ],
    "jeonsworld+ViT-pytorch": [("models/modeling.py", f"Attention({VIT}, False)", X)],
    "swz30+Restormer": [
        ("basicsr/models/archs/restormer_arch.py", "Attention(32, 4, True)", IMAGE)
    ],
    "rasbt+LLMs-from-scratch": [
        ("pkg/llms_from_scratch/ch03.py", "SelfAttention_v1(32, 8)", "r(16, 32)"),
        ("pkg/llms_from_scratch/ch03.py", "SelfAttention_v2(32, 8)", "r(16, 32)"),
        ("pkg/llms_from_scratch/ch03.py", "CausalAttention(32, 8, 32, 0.1)", X),
        ("pkg/llms_from_scratch/ch03.py", "MultiHeadAttention(32, 32, 32, 0.1, 4)", X),
    ],
    "lucidrains+vit-pytorch": [
        (f"vit_pytorch/{name}.py", "Attention(32)", X) for name in VITS.split()
    ]
    + [
        ("vit_pytorch/vit_for_small_dataset.py", "LSA(32)", X),
        ("vit_pytorch/levit.py", "Attention(32, 4)", IMAGE),
        ("vit_pytorch/nest.py", "Attention(32)", IMAGE),
    ],
}


def by_hand(cls, config):
    """nanoGPT's own attention runs only where PyTorch has no fused one."""
    fused = torch.nn.functional.scaled_dot_product_attention
    del torch.nn.functional.scaled_dot_product_attention
    try:
        return cls(config)
    finally:
        torch.nn.functional.scaled_dot_product_attention = fused


def names_of(path):
    """Runs what it can of a file, since many import packages that their layers do not need."""
    module = sys.modules[f"module_{len(sys.modules)}"] = types.ModuleType(
        f"module_{len(sys.modules)}"
    )
    module.__file__ = str(path)
    tree = ast.parse(path.read_bytes())
    for index, statement in enumerate(tree.body):
        if getattr(statement, "module", "") != "__future__":
            tree.body[index] = ast.parse("try: pass\nexcept Exception: pass").body[0]
            tree.body[index].body = [statement]
    exec(compile(tree, str(path), "exec"), vars(module))
    return {**vars(module), "S": types.SimpleNamespace, "r": torch.randn, "by_hand": by_hand}


def fuse(source, network, inputs, verdicts):
    stir(network, lambda _: True)
    tree = SymbolTree.create(network.eval())
    result = transforms.fuse_attention(tree)
    error = error_of(run(network, inputs), run(tree.get_network(), inputs)) if result else 0
    found = dict.fromkeys(result.changed, "fused" if error < 1e-3 else f"WRONG by {error}")
    for name, verdict in {**result.left, **found}.items() or [("", "NOT FOUND")] * (
        source != "timm"
    ):
        key = (source, name.rpartition(" (")[2].rstrip(")") or type(network).__module__)
        if key not in verdicts:
            verdicts[key] = verdict
            print(f"{source:36} {key[1]:44} {verdict}", flush=True)


def main():
    warnings.simplefilter("ignore")
    verdicts, families = {}, timm.list_modules()  # Some of the repositories register more.
    for repository, layers in LAYERS.items():
        for path, layer, inputs in layers:
            names = names_of(Path(sys.argv[1], repository, path).resolve())
            fuse(repository, eval(layer, names), eval(f"({inputs},)", names), verdicts)
    for layer, inputs in TIMM_LAYERS:
        fuse("timm layers", eval(f"timm.{layer}"), (eval(inputs, {"r": torch.randn}),), verdicts)
    for family in families if "--no-timm" not in sys.argv else ():
        text = Path(importlib.import_module(f"timm.models.{family}").__file__).read_text()
        if re.search(r"softmax\(", text) and timm.list_models(module=family):
            network = timm.create_model(smallest(tuple(timm.list_models(module=family))))
            if sum(each.numel() for each in network.parameters()) < 100e6:
                fuse(
                    "timm",
                    network,
                    (torch.randn(1, *network.pretrained_cfg["input_size"]),),
                    verdicts,
                )
    for label, is_timm in (("repositories", False), ("timm", True)):
        own = [v for (source, _), v in verdicts.items() if source.startswith("timm") == is_timm]
        used = sum("returned" in each for each in own)
        print(f"{label}: {own.count('fused')} of {len(own)} fused; {used} use their weights")


if __name__ == "__main__":
    main()
