"""Compares the layers that irtool finds in source with those of the live models.

    python tests/bench/layers_from_source.py SET [--truth FILE] [--program BINARY] [--held-out]
                                             [NAME...]

The first run builds every model of the set and keeps their layers in the truth file. It needs the
set's packages, and for `yolov5` and `mindyolo` the repository as its working folder. Later runs
need no framework, and start anywhere: the file names the interpreter, PYTHONPATH and folder.

A layer of the framework's own counts as one, unless it is a container. A fifth of each set is
compared only with --held-out, and is never named without it.
"""

import argparse
import collections
import functools
import importlib
import json
import logging
import os
import runpy
import subprocess
import sys
import time
import zlib
from pathlib import Path

CONTAINERS = {"Sequential", "ModuleList", "ModuleDict", "SequentialCell", "CellList", "CellDict"}
OFFLINE = {"HF_HUB_OFFLINE": "1", "YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}
VERDICTS = [
    "equal",
    "equal but marked",
    "different and marked",
    "different and UNMARKED",
    "refused",
]
MINDYOLO_DRIVER = """\
from mindyolo.models import create_model
from mindyolo.utils.config import Config, load_config


def build(path):
    config = Config(load_config(path)[0])
    return create_model(config.network.model_name, config.network, num_classes=config.data.nc)
"""


def on_meta_device(build):
    """Builds without weights, unless the constructor reads a tensor's values."""
    import torch

    try:
        with torch.device("meta"):
            return build()
    except (NotImplementedError, RuntimeError):
        return build()


# A set takes a folder for its files, and yields each model's name, MODEL argument and builder.


def torchvision_models(_folder):
    import inspect

    from torchvision import models

    for name in models.list_models():
        factory = models.get_model_builder(name)
        has_backbone = "weights_backbone" in inspect.signature(factory).parameters
        settings = {"weights_backbone": None} if has_backbone else {}
        arguments = "weights_backbone=None" if has_backbone else ""
        model = f"{factory.__module__}:{factory.__name__}({arguments})"
        yield name, model, functools.partial(on_meta_device, functools.partial(factory, **settings))


def first_of_each_file(factories):
    """The name, the MODEL and the factory of the model that each file defines first."""
    chosen = {}
    for factory in factories:
        if hasattr(sys.modules[factory.__module__], factory.__name__):
            chosen.setdefault(factory.__module__, factory)
    return [(f.__name__, f"{module}:{f.__name__}", f) for module, f in chosen.items()]


def timm_models(_folder):
    import timm

    factories = [timm.models.model_entrypoint(name) for name in timm.list_models()]
    factories.sort(key=lambda factory: (factory.__module__, factory.__code__.co_firstlineno))
    for name, model, factory in first_of_each_file(factories):
        yield name, model, functools.partial(on_meta_device, factory)


def mindcv_models(_folder):
    from mindcv.models import list_models, model_entrypoint

    factories = [model_entrypoint(name) for name in list_models()]
    factories.sort(key=lambda factory: (factory.__module__, factory.__code__.co_firstlineno))
    return first_of_each_file(factories)


def transformers_models(folder):
    import torch
    import transformers
    from transformers.models.auto.modeling_auto import MODEL_MAPPING_NAMES

    def build(kind, architecture):
        config = transformers.AutoConfig.for_model(kind, architectures=[architecture])
        config.save_pretrained(folder / kind)
        # Some defaults have billions of parameters, so there is no second try on the CPU.
        with torch.device("meta"):
            saved = transformers.AutoConfig.from_pretrained(folder / kind)
            return getattr(transformers, architecture)(saved)

    for kind, classes in MODEL_MAPPING_NAMES.items():
        architecture = classes if isinstance(classes, str) else classes[0]
        yield kind, str(folder / kind), functools.partial(build, kind, architecture)


def yolov5_models(_folder):
    yolo = importlib.import_module("models.yolo")
    usual = yolo.Conv.default_act

    def factory(path):
        yolo.Conv.default_act = usual  # A configuration may have changed it for good.
        return yolo.Model(path)

    for path in sorted(
        [*Path().glob("models/yolov5*.yaml"), *Path().glob("models/hub/yolo*.yaml")]
    ):
        yield path.stem, f'models/yolo.py:Model("{path}")', functools.partial(factory, str(path))


def mindyolo_models(folder):
    driver = folder / "driver.py"
    folder.mkdir(exist_ok=True)
    driver.write_text(MINDYOLO_DRIVER)
    factory = runpy.run_path(str(driver))["build"]
    for path in sorted(Path("configs").rglob("yolo*.yaml")):
        if not path.stem.endswith("-base"):
            yield path.stem, f'{driver}:build("{path}")', functools.partial(factory, str(path))


SETS = {
    "torchvision": torchvision_models,
    "timm": timm_models,
    "mindcv": mindcv_models,
    "transformers": transformers_models,
    "yolov5": yolov5_models,
    "mindyolo": mindyolo_models,
}


def is_held_out(name):
    return zlib.crc32(name.encode()) % 5 == 0


def is_inside(path, ancestors):
    parts = path.split(".")
    return any(".".join(parts[:end]) in ancestors for end in range(1, len(parts)))


def live_layers(network):
    """Each layer's class by its path, and the paths of the layers that count as one."""
    is_cell = hasattr(network, "cells_and_names")
    layers, whole = {}, set()
    for path, layer in network.cells_and_names() if is_cell else network.named_modules():
        if not path or is_inside(path, whole):
            continue
        # A parametrization, such as `weight_norm`, makes a subclass that no source names.
        kind = type(layer).__base__ if hasattr(layer, "parametrizations") else type(layer)
        layers[path] = kind.__name__
        if kind.__module__.startswith(("torch.", "mindspore.")) and kind.__name__ not in CONTAINERS:
            whole.add(path)
    return {"layers": layers, "whole": sorted(whole)}


def record_truth(set_name, path):
    os.environ.update(OFFLINE)
    logging.disable()  # A library's log may name a model that is held out.
    sys.path.insert(0, os.getcwd())
    path.parent.mkdir(parents=True, exist_ok=True)
    models = {}
    for name, model, build in SETS[set_name](path.with_suffix("")):
        try:
            models[name] = {"model": model, **live_layers(build())}
        except Exception as error:
            if not is_held_out(name):
                print(f"{name}: does not build: {error!r:.150}", flush=True)
    truth = {
        "python": sys.executable,
        "pythonpath": os.environ.get("PYTHONPATH", ""),
        "folder": os.getcwd(),
        "models": models,
    }
    path.write_text(json.dumps(truth))
    print(f"recorded {len(models)} models")


def first_difference(drawn, live):
    """Words for where two lists of paths and classes part, or None."""
    if drawn == live:
        return None
    pairs = zip([*drawn, "nothing more"], [*live, "nothing more"])
    return next(f"found {found}, expected {wanted}" for found, wanted in pairs if found != wanted)


def compare(program, truth, entry):
    """The verdict on one model, and what there is to say about it."""
    command = [program, "show", entry["model"], "--format", "json", "--python", truth["python"]]
    environment = {**os.environ, **OFFLINE, "PYTHONPATH": truth["pythonpath"]}
    try:
        result = subprocess.run(
            command, cwd=truth["folder"], env=environment, capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return "refused", "timed out"
    if result.returncode:
        message = " ".join(result.stderr.decode(errors="replace").split())
        return "refused", f"status {result.returncode}: {message:.200}"

    graph = json.loads(result.stdout)
    whole = set(entry["whole"])
    layers = [layer for layer in graph["layers"] if not is_inside(layer["attribute"], whole)]
    # MindSpore's own list passes over an empty container.
    holders = {layer["attribute"].rpartition(".")[0] for layer in layers}
    layers = [
        layer
        for layer in layers
        if layer["attribute"] in holders
        or layer["op"] not in ("mindspore.nn.CellList", "mindspore.nn.SequentialCell")
    ]
    kinds = [(x["op"] or "?").rpartition(".")[2].removeprefix("Parametrized") for x in layers]
    difference = first_difference(
        [f"{layer['attribute']} ({kind})" for layer, kind in zip(layers, kinds)],
        [f"{path} ({kind})" for path, kind in entry["layers"].items()],
    )
    doubts = [x["attribute"] for x in layers if x["unresolved"] or "*" in x["attribute"]]
    marks = [f"doubts {path}" for path in doubts[:1]] + [f"note: {n}" for n in graph["notes"][:1]]
    if difference:
        verdict = "different and marked" if marks else "different and UNMARKED"
        return verdict, "; ".join([difference, *marks])
    return "equal but marked" if marks else "equal", "; ".join(marks)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", choices=SETS)
    parser.add_argument("names", nargs="*", metavar="NAME", help="compare only these")
    parser.add_argument("--truth", type=Path, help="by default truth/SET.json")
    parser.add_argument("--program", default="irtool")
    parser.add_argument("--held-out", action="store_true", help="compare the fifth set aside")
    parser.add_argument("--record", action="store_true", help="write the truth file, and stop")
    options = parser.parse_intermixed_args()

    path = (options.truth or Path("truth", f"{options.set}.json")).absolute()
    if options.record or not path.exists():
        record_truth(options.set, path)
    if options.record:
        return
    truth = json.loads(path.read_text())
    available = [name for name in truth["models"] if is_held_out(name) == options.held_out]
    names = [name for name in available if not options.names or name in options.names]
    if not names:
        parser.error("no such model in this part of the set")
    program = os.path.abspath(options.program) if os.sep in options.program else options.program

    counts, seconds = collections.Counter(), {}
    for name in names:
        start = time.perf_counter()
        verdict, detail = compare(program, truth, truth["models"][name])
        seconds[name] = time.perf_counter() - start
        counts[verdict] += 1
        if verdict != "equal":
            print(f"{name}: {verdict}: {detail}", flush=True)
    print(f"{len(names)} models:", ", ".join(f"{counts[v]} {v}" for v in VERDICTS))
    slowest = max(seconds, key=seconds.get)
    print(f"slowest: {slowest}, {seconds[slowest]:.2f} s")


if __name__ == "__main__":
    main()
