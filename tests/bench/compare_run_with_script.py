"""Times `irtool run` beside a plain script that builds the same model and calls it as often.

python tests/bench/compare_run_with_script.py [ROUNDS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = """
from {package} import nn

def make(blocks):
    block = lambda: [nn.Conv2d(32, 32, 3), nn.BatchNorm2d(32), nn.ReLU()]
    return nn.{container}(*[layer for _ in range(blocks) for layer in block()])
"""
SCRIPTS = {
    "torch": """
import model, torch
network, x = model.make({blocks}).eval(), torch.randn(4, 32, 96, 96)
with torch.no_grad():
    for _ in range(6):
        y = network(x)
print(y.shape, y.min(), y.max())
""",
    "mindspore": """
import mindspore as ms, model, numpy as np
network, x = model.make({blocks}), ms.Tensor(np.random.randn(4, 32, 96, 96), ms.float32)
for _ in range(6):
    y = network(x).asnumpy()
print(y.shape, y.min(), y.max())
""",
}


def seconds(command, folder):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    rounds = int(sys.argv[1]) if sys.argv[1:] else 7
    for package, container in (("torch", "Sequential"), ("mindspore", "SequentialCell")):
        for blocks in (1, 4):
            with tempfile.TemporaryDirectory() as folder:
                model = MODEL.format(package=package, container=container)
                Path(folder, "model.py").write_text(model)
                script = [sys.executable, "-c", SCRIPTS[package].format(blocks=blocks)]
                tool = ["irtool", "run", f"model.py:make({blocks})", "--input", "4x32x96x96"]
                pairs = [(seconds(script, folder), seconds(tool, folder)) for _ in range(rounds)]
            plain, ours = map(statistics.median, zip(*pairs))
            print(
                f"{package:10} {blocks:2} blocks: script {plain:.2f} s, irtool {ours:.2f} s, "
                f"{ours / plain - 1:+.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
