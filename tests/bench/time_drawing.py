"""Times drawing ResNet-50 and a Llama beside building them, and 10,000 nodes up to an open page.

    python tests/bench/time_drawing.py

It needs torchvision, transformers, Graphviz and Chromium. Every figure is a median of whole-process
times.
"""

import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from support.browser import Browser

FX = "import torch.fx, torchvision; torch.fx.symbolic_trace(torchvision.models.resnet50())"
LLAMA = '{"architectures": ["LlamaForCausalLM"], "model_type": "llama"}'
ON_META = """
import sys, torch, transformers
config = transformers.AutoConfig.from_pretrained(sys.argv[1])
with torch.device("meta"):
    transformers.LlamaForCausalLM(config)
"""
LARGE = """
from torch import nn

class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.fc, self.act = nn.Linear(width, width), nn.ReLU()

    def forward(self, x):
        return x + self.act(self.fc(x))

def alike():
    return nn.Sequential(*(Block(8) for _ in range(2500)))

def different():
    return nn.Sequential(*(Block(width) for width in range(2500)))

def flat():
    return nn.Sequential(*(nn.Linear(width, width + 1) for width in range(10000)))
"""


def median(action, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def timed(*command, rounds=5):
    return median(lambda: subprocess.run(command, check=True, capture_output=True), rounds)


def main():
    resnet = Path(importlib.util.find_spec("torchvision").origin).with_name("models") / "resnet.py"
    for kind in ("dot", "svg"):
        seconds = timed("irtool", "graph", f"{resnet}:resnet50", "--format", kind, rounds=31)
        print(f"ResNet-50 to {kind}: {seconds * 1000:.1f} ms")
    print(f"torch.fx, to a graph: {timed(sys.executable, '-c', FX):.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(LLAMA)
        seconds = timed("irtool", "graph", folder, "--format", "dot", rounds=15)
        print(f"Llama to dot: {seconds * 1000:.0f} ms")
        print(f"built on the meta device: {timed(sys.executable, '-c', ON_META, folder):.1f} s")
        model, page = Path(folder, "large.py"), Path(folder, "large.html")
        model.write_text(LARGE)
        browser = Browser(Path(folder, "profile"))
        for name in ("alike", "different", "flat"):
            picture = timed("irtool", "graph", f"{model}:{name}", "--format", "svg")
            written = timed("irtool", "graph", f"{model}:{name}", "-o", page)
            opened = median(lambda: browser.open(page), 5)
            print(
                f"{name}: SVG {picture:.2f} s; page written {written:.2f} s, opened {opened:.2f} s"
            )
        browser.close()


if __name__ == "__main__":
    main()
