"""Runs `irtool verify` on real models against themselves, where any difference is a false alarm.

    python tests/bench/verify_real_models.py mindspore|torch [OPTION...]

The options go to `irtool verify`, such as `--python` and `--mode graph`.
"""

import collections
import json
import subprocess
import sys
import time

IMAGES = "4x3x64x64"
MODELS = {
    "mindspore": [
        ("mindcv.models:resnet18", IMAGES),
        ("mindcv.models:googlenet", "2x3x224x224"),
        ("mindcv.models:squeezenet1_1", IMAGES),
        ("mindcv.models:mobilenet_v2_035_96", IMAGES),
        ("mindcv.models:mobilenet_v3_small_075", IMAGES),
        ("mindcv.models:mnasnet_050", IMAGES),
        ("mindcv.models:shufflenet_v2_x0_5", IMAGES),
        ("mindcv.models:efficientnet_b0", IMAGES),
        ("mindcv.models:convnext_tiny(drop_path_rate=0.1)", IMAGES),
        ("mindcv.models:pit_ti(drop_rate=0.1)", "2x3x224x224"),
    ],
    "torch": [
        ("torchvision.models:resnet18", IMAGES),
        ("torchvision.models:googlenet(init_weights=False)", IMAGES),
        ("torchvision.models:squeezenet1_1", IMAGES),
        ("torchvision.models:mobilenet_v3_small", IMAGES),
        ("torchvision.models:shufflenet_v2_x0_5", IMAGES),
        ("torchvision.models:efficientnet_b0", IMAGES),
        ("torchvision.models:swin_t(dropout=0.1)", IMAGES),
        ("timm:create_model('vit_tiny_patch16_224', drop_path_rate=0.1)", "2x3x224x224"),
        ("transformers:BertModel(BertConfig(num_hidden_layers=2))", "2x16:int64:1000"),
        ("transformers:GPT2Model(GPT2Config(n_layer=2))", "2x16:int64:1000"),
    ],
}


def main():
    verdicts = collections.Counter()
    for model, shape in MODELS[sys.argv[1]]:
        start = time.monotonic()
        command = ["irtool", "verify", model, "--input", shape, "--format", "json", *sys.argv[2:]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        verdict = ("equal", "false alarm", "no verdict")[result.returncode]
        verdicts[verdict] += 1
        checks = json.loads(result.stdout)["checks"] if result.stdout else []
        statuses = collections.Counter(check["status"] for check in checks)
        print(f"{model:64} {verdict} {dict(statuses)} {time.monotonic() - start:.0f} s")
        for check in checks:
            if check["status"] != "equal":
                print("    {name}, {mode}, training={training}: {message}".format(**check))
        print("" if checks else result.stderr, end="", flush=True)
    print(dict(verdicts))


if __name__ == "__main__":
    main()
