"""Edits real models, saves their source, and runs it in a new process with the old checkpoint.

    python tests/bench/save_and_reload.py mindcv|torchvision|timm|transformers [NAME...]

The edit halves the result of every activation layer.
"""

import importlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import irtool
from model_sets import SETS
from wrap_every_layer import identical, run

ACTIVATIONS = ("ReLU", "ReLU6", "GELU", "SiLU", "Hardswish", "GELUActivation", "NewGELUActivation")


def run_saved(models, name, folder):
    """The new process. It imports the overlay's copy of the library."""
    network, inputs = dict(SETS[models]([name]))[name]()
    assert importlib.import_module(models).__file__.startswith(folder)
    if models == "mindcv":
        ms = importlib.import_module("mindspore")
        assert ms.load_param_into_net(network, ms.load_checkpoint(f"{folder}/weights.ckpt")) == (
            [],
            [],
        )
    else:
        weights, inputs = importlib.import_module("torch").load(f"{folder}/weights.pt")
        network.load_state_dict(weights)
    Path(folder, "outputs").write_bytes(pickle.dumps(run(network, inputs)))


def check(models, name, network, inputs, folder):
    tree = irtool.SymbolTree.create(network)
    for node in tree.find(ACTIVATIONS):
        tree.wrap(node, "$X * 0.5")
    expected = run(tree.get_network(), inputs)
    if identical(expected, run(network, inputs)):
        return "left out: the edit changes no output"
    try:
        lines = sum(line[0] in "+-" for line in tree.diff().splitlines())
    except irtool.Error as error:
        return f"refused: {error}"
    library = Path(importlib.import_module(models).__file__).parent
    shutil.copytree(
        library,
        Path(folder, models),
        copy_function=os.symlink,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for path in tree.save(Path(folder, "saved")):
        os.replace(path, Path(folder, Path(path).relative_to(Path(folder, "saved"))))
    if models == "mindcv":
        importlib.import_module("mindspore").save_checkpoint(network, f"{folder}/weights.ckpt")
    else:
        importlib.import_module("torch").save(
            (network.state_dict(), inputs), f"{folder}/weights.pt"
        )
    path = os.pathsep.join([folder, *sys.path])
    command = [sys.executable, __file__, "--run", models, name, folder]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, check=True)
    same = identical(pickle.loads(Path(folder, "outputs").read_bytes()), expected)
    return f"passed, with {lines} changed lines" if same else "DIFFERS"


def main():
    warnings.simplefilter("ignore")
    if sys.argv[1] == "--run":
        return run_saved(*sys.argv[2:])
    for name, build in SETS[sys.argv[1]](sys.argv[2:]):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:32} {check(sys.argv[1], name, *build(), folder)}", flush=True)


if __name__ == "__main__":
    main()
