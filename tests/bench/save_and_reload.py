"""Edits real models, saves them, and runs the result in a new process that has no irtool.

    python tests/bench/save_and_reload.py mindcv|torchvision|timm|transformers [NAME...]

The edit halves the result of every activation layer: in the whole model, and in one block alone.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import irtool
import saved_models
from model_sets import SETS
from outputs import identical, run
from transform_models import stir

ACTIVATIONS = ("ReLU", "ReLU6", "GELU", "SiLU", "Hardswish", "GELUActivation", "NewGELUActivation")


def in_one_block(tree):
    """The nodes of the first block that is not the first in its container."""
    for layer in tree.layers():
        key = layer.path.rpartition(".")[2]
        if key[-1].isdigit() and key[-1] != "0" and layer.is_called:
            inside = [
                each
                for each in tree.layers(f"{layer.path}.*")
                if "." in each.path[len(layer.path) + 1 :]
            ]
            if len(inside) < 40 and (nodes := tree.at(layer.path).find(ACTIVATIONS)):
                return nodes
    return tree.find(ACTIVATIONS)[:1]


def check(models, name, network, inputs, scratch):
    original, verdicts, saved = run(network, inputs), {}, {}
    for label, choose in (("all", lambda tree: tree.find(ACTIVATIONS)), ("one", in_one_block)):
        tree = irtool.SymbolTree.create(network)
        try:
            nodes = choose(tree)
            for node in nodes:
                tree.wrap(node, "$X * 0.5")
            if not nodes:
                verdicts[label] = "no activation layer"
                continue
            outputs, lines = saved_models.write(tree, inputs, scratch / label)
        except irtool.Error as error:
            verdicts[label] = f"REFUSED: {error}"
            continue
        saved[label] = f"passed, {lines} lines" + ", no effect" * identical(outputs, original)
    faults = saved_models.check(models, name, [scratch / label for label in saved]) if saved else []
    verdicts.update({k: f"FAILED: {f}" if f else v for (k, v), f in zip(saved.items(), faults)})
    return "; ".join(f"{label}: {verdict}" for label, verdict in verdicts.items())


def main():
    warnings.simplefilter("ignore")
    for name, build in SETS[sys.argv[1]](sys.argv[2:]):
        try:
            network, inputs = build()
            stir(network, lambda _: True)
            run(network, inputs)
        except Exception as error:
            print(f"{name:32} left out: {str(error)[:80]!r}", flush=True)
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(
                f"{name:32} {check(sys.argv[1], name, network, inputs, Path(folder))}", flush=True
            )


if __name__ == "__main__":
    main()
