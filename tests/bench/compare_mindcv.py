"""Runs the mindcv models whose files a rewrite changed, before and after, on equal weights.

    python tests/bench/compare_mindcv.py BEFORE AFTER

Each argument is a folder that holds a `mindcv` package; rewrite_corpus.py makes the second.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# For a changed file in `models/layers`, a family that uses it.
USERS = {"layers/format": "vit"}
RUN = """
import re, sys
import mindspore as ms, numpy as np
sys.path.insert(0, sys.argv[1])
import mindcv
outputs = {}
for name in mindcv.list_models(module=sys.argv[2]):
    # These are wider or deeper copies of the others.
    if re.search("_l_|_h_|large|base|medium|small|mini|384|resnest(?!14$)", name):
        continue
    ms.set_seed(0)
    np.random.seed(0)
    size = 256 if "swinv2" in name else 224
    x = np.random.default_rng(0).normal(size=(2, 3, size, size))
    inputs = [ms.Tensor(x, ms.float32)]
    if "pretrain" in name:
        inputs.append(ms.Tensor(np.tile(np.arange(196) % 4 > 0, (2, 1)), ms.int32))
    try:
        outputs[name] = mindcv.create_model(name).set_train(False)(*inputs).asnumpy()
    except Exception as error:
        print(f"  {name} does not run in {sys.argv[1]}: {str(error).strip().splitlines()[0]}")
np.savez("outputs.npz", **outputs)
"""


def outputs(package, family):
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", RUN, package.resolve(), family]
        subprocess.run(command, cwd=scratch, check=True)
        return dict(np.load(Path(scratch) / "outputs.npz"))


def main():
    before, after = (Path(folder) for folder in sys.argv[1:])
    models = before / "mindcv" / "models"
    failed = False
    for path in sorted(models.rglob("*.py")):
        if path.read_bytes() == (after / path.relative_to(before)).read_bytes():
            continue
        module = path.relative_to(models).with_suffix("").as_posix()
        old, new = (outputs(side, USERS.get(module, module)) for side in (before, after))
        for name, expected in old.items():
            same = np.array_equal(new.get(name), expected)
            zero = "" if expected.any() else ", but all zeros"
            print(f"{name}: {'identical' if same else 'DIFFERENT'}{zero}", flush=True)
            failed |= not same
    return failed


if __name__ == "__main__":
    sys.exit(main())
