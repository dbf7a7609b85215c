"""Times `irtool show --shape` beside torchinfo, as whole processes, and gives their peak memory.

    python tests/bench/time_shapes.py resnet50|llama [PROGRAM]

It needs torchinfo, and torchvision or transformers. torchinfo gets the Llama on the meta device.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LLAMA = '{"architectures": ["LlamaForCausalLM"], "model_type": "llama"}'
ARGUMENTS = {
    "resnet50": ["torchvision.models:resnet50", "--shape", "1x3x224x224"],
    "llama": [".", "--shape", "input_ids=1x128:int64"],
}
PEERS = {
    "resnet50": """
import torchinfo, torchvision
torchinfo.summary(torchvision.models.resnet50(), (1, 3, 224, 224))
""",
    "llama": """
import torch, torchinfo, transformers
with torch.device("meta"):
    model = transformers.LlamaForCausalLM(transformers.AutoConfig.from_pretrained("."))
    torchinfo.summary(model, input_data=torch.ones(1, 128, dtype=torch.long), device="meta")
""",
}


def measured(command, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        if status:
            sys.exit(f"{command[0]} failed")
    return statistics.median(times), usage.ru_maxrss * 1024 / 1e6


def main():
    model, program = [*sys.argv[1:], "irtool"][:2]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("config.json").write_text(LLAMA)
        own = measured([program, "show", *ARGUMENTS[model], "--python", sys.executable], 21)
        peer = measured([sys.executable, "-c", PEERS[model]], 5)
    print(f"irtool: {own[0] * 1000:.0f} ms, {own[1]:.0f} MB")
    print(f"torchinfo: {peer[0]:.2f} s, {peer[1]:.0f} MB, {peer[0] / own[0]:.0f} times as long")


if __name__ == "__main__":
    main()
