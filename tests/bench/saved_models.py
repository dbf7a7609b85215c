"""Loads what `save` wrote for a real model, in a process that cannot import irtool.

Each folder also gets `expected.pickle`: the inputs, and the outputs of the edited network.
"""

import functools
import importlib.util
import json
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

from model_sets import SETS
from outputs import error_of, run


def write(tree, inputs, folder):
    """Returns the edited network's outputs, and how many lines its module has."""
    paths = tree.save(folder, weights=True)
    outputs = run(tree.get_network(), inputs)
    is_torch = hasattr(tree.get_origin_network(), "modules")
    Path(folder, "expected.pickle").write_bytes(pickle.dumps((is_torch and inputs, outputs)))
    return outputs, sum(Path(p).read_text().count("\n") for p in paths if p.endswith(".py"))


@functools.cache
def _loader(models):
    command = [sys.executable, __file__, models]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def check(models, name, folders):
    """For each folder, an empty text if it gives the same outputs, and else what is wrong."""
    loader = _loader(models)
    print(json.dumps([name, *map(str, folders)]), file=loader.stdin, flush=True)
    return json.loads(loader.stdout.readline())


def _load(models, name, folder):
    weights = str(folder / "weights.safetensors")
    if models == "transformers":
        auto = importlib.import_module("transformers").AutoModel
        network, notes = auto.from_pretrained(
            folder, trust_remote_code=True, output_loading_info=True
        )
        assert not any(notes.values()), notes
        return network, None
    network, inputs = dict(SETS[models]([name]))[name]()
    for path in folder.glob("*.py"):
        spec = importlib.util.spec_from_file_location(f"{folder.name}_{path.stem}", path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.edit(network)
    if models != "mindcv":
        saved = importlib.import_module("safetensors.torch").load_file(weights)
        state = network.state_dict()  # It has the layers' versions, which MNASNet asks for.
        state.clear()
        state.update(saved)
        network.load_state_dict(state)
        return network.eval(), inputs
    ms = importlib.import_module("mindspore")
    left = ms.load_param_into_net(network, ms.load_checkpoint(weights, format="safetensors"))
    assert left == ([], []), left
    return network.set_train(False), inputs


def _fault(models, name, folder):
    given, expected = pickle.loads((folder / "expected.pickle").read_bytes())
    try:
        network, inputs = _load(models, name, folder)
        # Weights that are mapped from a file lie elsewhere in memory, which can change a rounding.
        error = error_of(expected, run(network, given or inputs))
        return "" if expected and error < 1e-5 else f"the outputs differ by {error}"
    except Exception as error:
        return f"{type(error).__name__}: {str(error)[:300]}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.modules["irtool"] = None
    replies, sys.stdout = sys.stdout, sys.stderr
    for name, *folders in map(json.loads, sys.stdin):
        faults = [_fault(sys.argv[1], name, Path(each)) for each in folders]
        print(json.dumps(faults), file=replies, flush=True)
