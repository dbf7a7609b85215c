"""Peak memory of `verify`, against that of two models' forward and backward passes.

    python tests/bench/verify_memory.py torch|mindspore [WIDTH LAYERS ROWS]

The model is LAYERS square dense layers, called on ROWS rows. NEW is right in one case and wrong in
the other, which costs further experiments. Each figure is the peak resident memory above what the
same processes take for a tiny model, so the framework's own size excuses nothing. For the command,
it is the largest sum over its three processes, sampled every 20 ms.
"""

import contextlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

MODEL = """
import {framework} as framework
from {framework} import nn

class Net(nn.{base}):
    def __init__(self):
        super().__init__()
        self.layers = nn.{sequence}(*[nn.{dense}({width}, {width}) for _ in range({layers})])

    def {entry}(self, x):
        return self.layers({x})
"""
NAMES = {
    "torch": {"base": "Module", "sequence": "Sequential", "dense": "Linear", "entry": "forward"},
    "mindspore": {
        "base": "Cell",
        "sequence": "SequentialCell",
        "dense": "Dense",
        "entry": "construct",
    },
}
CASES = {"right": "x * 1", "wrong": "x * 2"}
BUILD = """
import numpy, irtool, old, new
framework = old.framework
networks = old.Net(), new.Net()
x = framework.Tensor(numpy.random.rand({rows}, {width}).astype("float32"))
"""
PASSES = {
    "torch": "sum(network(x).sum() for network in networks).backward()",
    "mindspore": "kept = [framework.grad(n, None, n.trainable_params())(x) for n in networks]\n"
    "kept[-1][0].asnumpy()",
}


def peak_of(command, folder):
    """In MB."""
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, env={"GLOG_v": "4", **os.environ}
    )
    peak = 0
    while True:
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            assert os.waitstatus_to_exitcode(status) in (0, 1)
            return max(peak, usage.ru_maxrss * 1024) / 2**20
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
        time.sleep(0.02)


def measure(framework, width, layers, rows, job, case):
    with tempfile.TemporaryDirectory() as folder:
        for name, x in (("old", "x"), ("new", CASES[case])):
            text = MODEL.format(
                framework=framework, width=width, layers=layers, x=x, **NAMES[framework]
            )
            Path(folder, f"{name}.py").write_text(text)
        if job == "irtool verify":
            program = Path(sysconfig.get_path("scripts"), "irtool")
            return peak_of(
                [program, "verify", "old.py", "new.py", "--input", f"{rows}x{width}"], folder
            )
        work = PASSES[framework] if job == "both models" else "irtool.verify(*networks, x)"
        return peak_of([sys.executable, "-c", BUILD.format(width=width, rows=rows) + work], folder)


def main(framework, width="2048", layers="16", rows="8"):
    width, layers = int(width), int(layers)
    print(f"{width * (width + 1) * layers * 4 / 2**20:.0f} MB of weights in each model")
    reference = None
    for job in ("both models", "irtool.verify", "irtool verify"):
        idle = measure(framework, 8, layers, 8, job, "right")
        for case in CASES if reference else ["right"]:
            above = measure(framework, width, layers, rows, job, case) - idle
            reference = reference or above
            print(
                f"{job:14} {case:9} {idle:4.0f} + {above:4.0f} MB, {above / reference:.2f} times",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
