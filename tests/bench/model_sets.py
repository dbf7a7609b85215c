"""The real models that the SymbolTree benchmarks run on.

Each set takes the names to keep, or none for all, and yields (name, build) pairs. `build()` returns
a network in inference mode and the arguments to call it with.
"""

import functools
import importlib
import warnings

MAX_PARAMETERS = 100e6

# One small model of each family, with its image size where that is not 224.
MINDCV = """
BiT_resnet50@64 cait_xxs24_224 cmt_tiny@160 coat_lite_tiny convit_tiny convnext_tiny@64
crossvit_9@240 densenet121@64 dpn92@64 edgenext_xx_small@256 efficientnet_b0@64 ghostnet_050@64
googlenet halonet_50t@256 hrnet_w32@64 inception_v3@299 inception_v4@299 mae_b_16_224_finetune
mixnet_s mlp_mixer_s_p32 mnasnet_050@64 mobilenet_v1_025@64 mobilenet_v2_035_96@64
mobilenet_v3_small_075@64 mobilevit_xx_small@256 nasnet_a_4x1056 pit_ti pnasnet poolformer_s12@64
pvt_tiny pvt_v2_b0@64 regnet_x_200mf@64 repmlp_t224 repvgg_a0@64 res2net50@64 resnest14@64
resnet18@64 resnetv2_50@64 rexnet_09 seresnet18@64 shufflenet_v1_g3_05@64 shufflenet_v2_x0_5@64
skresnet18@64 squeezenet1_1 swin_tiny swinv2_tiny_window8@256 vgg11 visformer_tiny vit_b_32_224
volo_d1 xception@299 xcit_tiny_12_p16_224
"""
TRANSFORMERS = """
albert bart bert bloom clip_vision_model convnext deberta-v2 distilbert electra falcon gemma gemma2
gpt2 gpt_neox gptj llama mamba mistral mixtral mobilenet_v2 mpnet opt phi3 qwen2 qwen3 resnet
roberta swin t5 vit wav2vec2 whisper
"""
SHRUNK = {
    "hidden_size": 64,
    "d_model": 64,
    "n_embd": 64,
    "dim": 64,
    "embedding_size": 64,
    "word_embed_proj_dim": 64,
    "pooler_hidden_size": 64,
    "num_hidden_layers": 2,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "num_decoder_layers": 2,
    "num_attention_heads": 4,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "rotary_dim": 8,
    "intermediate_size": 128,
}


def _smallest(names, count):
    """The model with the fewest parameters, of the three whose names suggest that."""
    hints = ("atto", "femto", "pico", "nano", "xxs", "tiny", "xs", "small", "_s", "18", "b0", "0")
    rank = lambda name: next((i for i, hint in enumerate(hints) if hint in name), len(hints))  # noqa: E731
    sizes = {}
    for name in sorted(names, key=rank)[:3]:
        try:
            sizes[name] = count(name)
        except Exception:
            continue
    return min(sizes, key=sizes.get) if sizes else names[0]


def _count_on_meta(build):
    import torch

    def count(name):
        with torch.device("meta"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return sum(parameter.numel() for parameter in build(name).parameters())

    return count


def mindcv(only):
    import mindspore as ms
    import numpy as np
    from mindcv.models import create_model

    def build(name, size):
        image = np.random.default_rng(0).standard_normal((1, 3, size, size))
        return create_model(name).set_train(False), (ms.Tensor(image, ms.float32),)

    for entry in only or MINDCV.split():
        name, _, size = entry.partition("@")
        yield entry, functools.partial(build, name, int(size or 224))


def torchvision(only):
    import torch
    from torchvision import models

    def create(name):
        options = {"init_weights": False} if name.endswith(("googlenet", "inception_v3")) else {}
        package = models.get_model_builder(name).__module__.split(".")[2]
        if package in ("detection", "segmentation"):
            options["weights_backbone"] = None
        if "rcnn" in name or name.startswith(("retinanet", "fcos")):
            options.update(min_size=128, max_size=128)
        return models.get_model(name, **options), package

    def build(name):
        network, package = create(name)
        size = 299 if "inception" in name else 224 if name.startswith(("vit", "maxvit")) else 64
        inputs = (torch.randn(1, 3, size, size),)
        if package == "detection":
            inputs = ([torch.rand(3, 128, 128)],)
        elif package == "optical_flow":
            inputs = (torch.randn(1, 3, 128, 128), torch.randn(1, 3, 128, 128))
        elif package == "video":
            inputs = (
                torch.randn(1, 3, 16, *[224 if name.startswith(("mvit", "s3d")) else 64] * 2),
            )
        return network.eval(), inputs

    count = _count_on_meta(lambda name: create(name)[0])
    for name in only or models.list_models():
        try:
            large = count(name) > MAX_PARAMETERS
        except Exception:  # Its constructor needs real tensors.
            large = sum(p.numel() for p in create(name)[0].parameters()) > MAX_PARAMETERS
        if not large:
            yield name, functools.partial(build, name)


@functools.cache
def smallest(names):
    return _smallest(names, _count_on_meta(importlib.import_module("timm").create_model))


def timm(only):
    import torch

    library = importlib.import_module("timm")

    def build(names):
        network = library.create_model(smallest(tuple(names))).eval()
        if sum(parameter.numel() for parameter in network.parameters()) > MAX_PARAMETERS:
            raise OverflowError("over 100 million parameters")
        return network, (torch.randn(1, *network.pretrained_cfg["input_size"]),)

    for file in only or library.list_modules():
        yield file, functools.partial(build, library.list_models(module=file))


def transformers(only):
    import torch

    library = importlib.import_module("transformers")

    def build(name):
        default = library.AutoConfig.for_model(name)
        known = {*default.to_dict(), *default.attribute_map}
        kept = name in ("swin", "convnext", "resnet", "mobilenet_v2")
        changes = {} if kept else {key: value for key, value in SHRUNK.items() if key in known}
        config = library.AutoConfig.for_model(name, **changes)
        network = library.AutoModel.from_config(config).eval()
        tokens = torch.randint(3, 100, (1, 8))
        main = {
            "input_ids": tokens,
            "pixel_values": torch.randn(1, 3, 224, 224),
            "input_values": torch.randn(1, 4000),
            "input_features": torch.randn(1, 80, 3000),
        }[network.main_input_name]
        return network, (main, None, tokens) if config.is_encoder_decoder else (main,)

    for name in only or TRANSFORMERS.split():
        yield name, functools.partial(build, name)


SETS = {"mindcv": mindcv, "torchvision": torchvision, "timm": timm, "transformers": transformers}
