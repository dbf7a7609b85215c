"""`--weights`. Most of it is tried in this process, since a command takes seconds to start."""

import argparse
import collections
import importlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from irtool._common.failures import Failure
from irtool._frameworks import framework_of_network
from irtool._frameworks.weights import load_weights
from support import importing, spelling

PARTS = {"weight": np.zeros((4, 4), np.float32), "bias": np.full(4, 3, np.float32)}


@pytest.fixture
def torch(pt):
    return importlib.import_module("torch")


@pytest.fixture
def state(torch):
    return {f"{layer}.{key}": torch.tensor(part) for layer in "ab" for key, part in PARTS.items()}


def loaded(framework, path):
    """The bias of the last layer."""
    text = spelling.source(spelling.network_text("pass"), framework)
    network = importing.load(text, Path.cwd()).Net()
    load_weights(framework_of_network(network), network, path)
    return network.b.bias.tolist()


def save_shards(folder):
    save = pytest.importorskip("safetensors.numpy").save_file
    Path(folder).mkdir()
    for layer in "ab":
        save(
            {f"{layer}.{key}": part for key, part in PARTS.items()}, f"{folder}/{layer}.safetensors"
        )
    places = {f"{layer}.{key}": f"{layer}.safetensors" for layer in "ab" for key in PARTS}
    Path(folder, "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def test_the_command_takes_a_folder_of_shards(pt):
    save_shards("shards")
    pt.write("net.py", "return self.b(x)")
    assert "3 to 3" in pt.irtool("run", "net.py", "--input", "1x4", "--weights", "shards").out
    result = pt.irtool("run", "net.py", "--input", "1x4", "--weights", "shards/a.safetensors")
    assert (result.status, "the file lacks b.weight" in result.err) == (2, True)


def test_shards(on_cpu):
    save_shards("shards")
    for path in ("shards", "shards/model.safetensors.index.json"):
        assert loaded(on_cpu.framework, path) == [3] * 4
    for removed, words in [
        ("b.safetensors", "the shard b.safetensors is missing"),
        ("model.safetensors.index.json", "the file lacks b.weight"),
        ("a.safetensors", "the folder has no .safetensors file"),
    ]:
        Path("shards", removed).unlink()
        with pytest.raises(Failure, match=words):
            loaded(on_cpu.framework, "shards")


class Settings(dict):
    """As Lightning keeps its hyperparameters."""


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("is_zip", [True, False])
def test_other_objects_are_passed_over_and_never_run(torch, state, is_zip):
    others = {
        "args": argparse.Namespace(lr=0.1, path=Path("data")),
        "hyper_parameters": Settings(width=4, sizes=collections.deque([1])),
        "best": np.float64(0.5),
        "callbacks": [MakesAFolder(), torch.nn.ReLU, torch.nn.Linear(1, 1), {1, 2}],
    }
    parameters = collections.OrderedDict((k, torch.nn.Parameter(v)) for k, v in state.items())
    lightning = {f"model.{key}": tensor.bfloat16() for key, tensor in state.items()}
    for saved in ({"model": parameters}, {"state_dict": lightning, "epoch": 3}):
        torch.save({**others, **saved}, "w.ckpt", _use_new_zipfile_serialization=is_zip)
        assert loaded("torch", "w.ckpt") == [3] * 4
    assert not Path("ran").exists()


def test_weights_must_fit(torch, state):
    inside = {f"net.{key}": tensor for key, tensor in state.items()}
    for saved, words in [
        ({**state, "a.bias": torch.ones(5)}, r"a.bias is \[5\] in the file and \[4\] in the model"),
        ({"c.bias": state["a.bias"]}, "the file lacks a.weight"),
        ({**state, "c.bias": state["a.bias"]}, "the model lacks c.bias"),
        ({**inside, **{f"teacher.{k}": v for k, v in state.items()}}, "the model lacks teacher"),
        ({**state, "a.bias": MakesAFolder()}, r"a.bias is \[\] in the file"),
        (torch.nn.Linear(1, 1), "nothing else is unpickled"),
        ({"model": torch.nn.Linear(1, 1)}, "nothing else is unpickled"),
    ]:
        torch.save(saved, "w.pt")
        with pytest.raises(Failure, match=words):
            loaded("torch", "w.pt")


@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
def test_a_torchscript_program_is_not_loaded(torch):
    torch.jit.script(torch.nn.Linear(1, 1)).save("w.pt")
    with pytest.raises(Failure, match="TorchScript program"):
        loaded("torch", "w.pt")
