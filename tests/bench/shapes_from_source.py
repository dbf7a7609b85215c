"""Compares the shapes, parameters and multiply-adds that irtool finds with those of real runs.

    python tests/bench/shapes_from_source.py SET [--truth FILE] [--program BINARY] [--held-out]
                                             [NAME...]

The sets, the truth file and the fifth that is set aside are as in layers_from_source.py. A model is
exact if its parameter total and all its outputs are known and right. It is WRONG if any number
differs: those, its multiply-adds by more than 1%, or the output of any one layer. So is a model in
which irtool finds an error.
"""

import argparse
import collections
import json
import logging
import os
import subprocess
import sys
import warnings
from pathlib import Path

from layers_from_source import OFFLINE, SETS, is_held_out

VERDICTS = ["exact", "exact without multiply-adds", "partly unknown", "WRONG", "refused"]
MOST_PARAMETERS_ON_CPU = 4e9


def tensors_in(value):
    if hasattr(value, "shape") and hasattr(value, "dtype"):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [x for item in value for x in tensors_in(item)] if isinstance(value, (list, tuple)) else []
    )


def calls_for(set_name, name, network):
    """The inputs to try, each as a dict of shapes by name."""
    if set_name == "transformers":
        config = getattr(network.config, "vision_config", network.config)
        size = getattr(config, "image_size", None) or 224
        size = [size, size] if isinstance(size, int) else list(size)
        image = {"pixel_values": [2, getattr(config, "num_channels", 3), *size]}
        text = {"input_ids": [2, 16]}
        decoder = {"decoder_input_ids": [2, 12]} if network.config.is_encoder_decoder else {}
        if network.main_input_name not in ("input_ids", "pixel_values"):
            return []
        first = text if network.main_input_name == "input_ids" else image
        return [{**first, **decoder}, {**text, **image}]
    if set_name == "timm":
        return [{"": [2, *network.pretrained_cfg["input_size"]]}]
    if set_name == "mindcv":
        return [{"": [1, 3, size, size]} for size in (224, 256, 299, 240, 384, 331)]
    package = type(network).__module__.split(".")[2]
    if package in ("detection", "video", "optical_flow"):
        return []
    size = 299 if "inception" in name else 224
    return [{"": [2, 3, size, size]}]


def torch_arguments(call, device):
    import torch

    made = {
        name: torch.full(shape, 5, device=device)
        if name.endswith("_ids")
        else torch.rand(shape, device=device)
        for name, shape in call.items()
    }
    return ([made.pop("")] if "" in made else []), made


def run_torch(network, call):
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.utils.flop_counter import FlopCounterMode

    device = next(network.parameters()).device
    args, kwargs = torch_arguments(call, device)
    layers, hooks = collections.defaultdict(list), []
    for path, layer in network.named_modules():

        def note(_layer, _args, result, path=path):
            layers[path] += [list(x.shape) for x in tensors_in(result)]

        hooks.append(layer.register_forward_hook(note))
    # The counter does not see into the CPU's fused attention.
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        counter = FlopCounterMode(display=False)
        with device, sdpa_kernel(SDPBackend.MATH), counter:
            result = network.eval()(*args, **kwargs)
    finally:
        for hook in hooks:
            hook.remove()
    return {
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "outputs": [list(x.shape) for x in tensors_in(result)],
        "macs": counter.get_total_flops() // 2,
        "layers": layers,
    }


def run_mindspore(network, call):
    import mindspore as ms

    layers, hooks = collections.defaultdict(list), []
    for path, layer in network.cells_and_names():

        def note(_layer, _args, result, path=path):
            layers[path] += [list(x.shape) for x in tensors_in(result)]

        hooks.append(layer.register_forward_hook(note))
    try:
        network.init_parameters_data()
        result = network.set_train(False)(ms.ops.ones(tuple(call[""]), ms.float32))
        outputs = [list(x.asnumpy().shape) for x in tensors_in(result)]
    finally:
        for hook in hooks:
            hook.remove()
    parameters = sum(parameter.size for parameter in network.get_parameters())
    return {"parameters": parameters, "outputs": outputs, "macs": None, "layers": layers}


def on_cpu(network):
    """For a `forward` that reads values. Each weight is one zero, so it takes no memory."""
    import torch

    if sum(parameter.numel() for parameter in network.parameters()) > MOST_PARAMETERS_ON_CPU:
        return None
    made = {}  # Tied weights stay so.
    for layer in network.modules():
        for table in (layer._parameters, layer._buffers, vars(layer)):
            for name, old in table.items():
                if isinstance(old, torch.Tensor) and old.is_meta:
                    new = torch.zeros((), dtype=old.dtype).expand(old.shape)
                    new = torch.nn.Parameter(new, False) if table is layer._parameters else new
                    table[name] = made.setdefault(old, new)
    return network


def measure(set_name, name, network):
    run = run_mindspore if set_name == "mindcv" else run_torch
    errors = []
    # The counter has no formula for a grouped product, and would leave the experts out.
    if any(hasattr(layer, "_is_expert_parallel") for layer in getattr(network, "modules", list)()):
        network.set_experts_implementation("batched_mm")
    for call in calls_for(set_name, name, network):
        for _ in range(2):
            try:
                return {"call": call, **run(network, call)}
            except Exception as error:
                errors.append(repr(error))
            if "meta" not in errors[-1].lower() or on_cpu(network) is None:
                break
    raise RuntimeError(errors[0] if errors else "it takes neither text nor an image")


def record_truth(set_name, path, names):
    os.environ.update(OFFLINE)
    logging.disable()
    warnings.simplefilter("ignore")
    path.parent.mkdir(parents=True, exist_ok=True)
    models = json.loads(path.read_text())["models"] if names and path.exists() else {}
    for name, model, build in SETS[set_name](path.with_suffix("")):
        if names and name not in names:
            continue
        try:
            models[name] = {"model": model, **measure(set_name, name, build())}
        except Exception as error:
            if not is_held_out(name):
                print(f"{name}: does not run: {error!s:.150}", flush=True)
    pythonpath = os.environ.get("PYTHONPATH", "")
    path.write_text(json.dumps({"python": sys.executable, "path": pythonpath, "models": models}))
    print(f"recorded {len(models)} models")


def shape_options(call):
    for name, shape in call.items():
        text = "x".join(map(str, shape)) + (":int64" if name.endswith("_ids") else "")
        yield from ("--shape", f"{name}={text}" if name else text)


def may_be(found, real):
    """Whether a shape that may have unknown sizes agrees with a real one."""
    return found is None or (
        len(found) == len(real) and all(a == b for a, b in zip(found, real) if isinstance(a, int))
    )


def wrong_numbers(graph, entry):
    if graph["errors"]:
        yield "finds {path}:{line}: {message}".format(**graph["errors"][0])
    if graph["parameters"] not in (None, entry["parameters"]):
        yield f"{graph['parameters']} parameters for {entry['parameters']}"
    outputs = [each["shape"] for each in graph["outputs"] or []]
    if graph["outputs"] is not None and (
        len(outputs) != len(entry["outputs"]) or not all(map(may_be, outputs, entry["outputs"]))
    ):
        yield f"outputs {outputs[:4]} for {entry['outputs'][:4]}"
    macs = entry["macs"]
    if None not in (macs, graph["macs"]) and abs(graph["macs"] - macs) > macs / 100:
        yield f"{graph['macs']} multiply-adds for {macs}"
    for edge in graph["edges"]:
        node = graph["nodes"][edge["from"]]
        real = entry["layers"].get(node["attribute"]) if node["kind"] == "module" else None
        if real and "." not in edge["value"] and not any(may_be(edge["shape"], x) for x in real):
            yield f"{node['attribute']} gives {edge['shape']} for {real[0]}"


def compare(program, truth, entry):
    """The verdict on one model, and what there is to say about it."""
    command = [program, "show", entry["model"], "--format", "json", "--python", truth["python"]]
    command += shape_options(entry["call"])
    environment = {**os.environ, **OFFLINE, "PYTHONPATH": truth["path"]}
    try:
        result = subprocess.run(command, env=environment, capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        return "refused", "timed out"
    if result.returncode:
        message = " ".join(result.stderr.decode(errors="replace").split())
        return "refused", f"status {result.returncode}: {message:.200}"
    graph = json.loads(result.stdout)
    if wrong := next(wrong_numbers(graph, entry), None):
        return "WRONG", wrong
    outputs = [each["shape"] for each in graph["outputs"] or []]
    notes = "; ".join(graph["notes"][:2])
    if graph["parameters"] is None or outputs != entry["outputs"]:
        return "partly unknown", ("parameters; " if graph["parameters"] is None else "") + notes
    return ("exact without multiply-adds", notes) if graph["macs"] is None else ("exact", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", choices=["torchvision", "timm", "mindcv", "transformers"])
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these")
    parser.add_argument("--truth", type=Path, help="by default shapes/SET.json")
    parser.add_argument("--program", default="irtool")
    parser.add_argument("--held-out", action="store_true", help="compare the fifth set aside")
    parser.add_argument("--record", action="store_true", help="write the truth file, and stop")
    options = parser.parse_intermixed_args()
    path = (options.truth or Path("shapes", f"{options.set}.json")).absolute()
    if options.record or not path.exists():
        record_truth(options.set, path, options.names)
    if options.record:
        return

    truth = json.loads(path.read_text())
    counts = collections.Counter()
    for name, entry in truth["models"].items():
        if is_held_out(name) != options.held_out or (options.names and name not in options.names):
            continue
        verdict, detail = compare(options.program, truth, entry)
        counts[verdict] += 1
        if verdict != "exact":
            print(f"{name}: {verdict}: {detail}", flush=True)
    print(f"{counts.total()} models:", ", ".join(f"{counts[v]} {v}" for v in VERDICTS))


if __name__ == "__main__":
    main()
