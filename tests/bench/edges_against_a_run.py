"""Counts the layer-to-layer edges of a real run that the graph from source alone has too.

    python tests/bench/edges_against_a_run.py mindcv|torchvision [MODEL...]

A layer is a Cell or Module that calls no other. An edge of the run is a path between two layers in
the framework's own autograd graph. It is found if irtool's graph has a path between layers with
the same attribute paths, and no other layer on it.
"""

import collections
import contextlib
import json
import subprocess
import sys

import model_sets


def tensors_in(value):
    if isinstance(value, (tuple, list)):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if hasattr(value, "dtype") else []


def edges_of_run(network, inputs, is_torch):
    """Also gives the names of the layers."""
    node_of = (lambda t: t.grad_fn) if is_torch else (lambda t: t._grad_node)
    # MindSpore makes a new handle each time that a node is asked for.
    key_of = (lambda node: node) if is_torch else (lambda node: node and node._sequence_nr())
    makers, edges, layers, running = {}, set(), set(), []

    def sources_of(arguments):
        pending, seen = [node_of(tensor) for tensor in tensors_in(arguments)], set()
        while pending:
            node = pending.pop()
            if node is not None and key_of(node) not in seen:
                seen.add(key_of(node))
                if key_of(node) not in makers:
                    pending.extend(earlier for earlier, _ in node.next_functions)
        return {makers[node] for node in seen if node in makers}

    def watch(name, layer):
        def before(_layer, arguments):
            if running:
                running[-1] = None
            running.append(sources_of(arguments))

        def after(_layer, _arguments, result):
            sources = running.pop()
            if sources is None or (is_torch and isinstance(layer, torch.nn.Sequential)):
                return None
            layers.add(name)
            edges.update((source, name) for source in sources)
            # A layer that returns its argument still gets a node of its own.
            result = result * 1 if hasattr(result, "dtype") else result
            makers.update({key_of(node_of(tensor)): name for tensor in tensors_in(result)})
            return result

        layer.register_forward_pre_hook(before)
        layer.register_forward_hook(after)

    for name, layer in network.named_modules() if is_torch else network.cells_and_names():
        watch(name, layer)
    if is_torch:
        import torch

        network(*inputs)
    else:
        import mindspore

        def forward_only(*arguments):
            network(*arguments)
            raise StopIteration

        with contextlib.suppress(StopIteration):
            mindspore.grad(forward_only, None, network.trainable_params())(*inputs)
    return edges, layers


def edges_of_source(model, layers):
    command = ["irtool", "graph", model, "--format", "json"]
    result = subprocess.run(command, capture_output=True, check=False)
    graph = json.loads(result.stdout) if result.stdout else {"nodes": [], "edges": []}
    parents = {node["parent"] for node in graph["nodes"]}
    owners = {None: None}
    for node in graph["nodes"]:
        is_leaf = node["kind"] == "module" and node["id"] not in parents
        is_leaf = is_leaf and ".nn.Sequential" not in (
            node["op"] or ""
        )  # An empty one is no layer.
        is_layer = node["kind"] == "module" and node["attribute"] in layers
        own = node["attribute"] if is_layer else "?" if is_leaf else None
        owners[node["id"]] = owners[node["parent"]] or own
    before = collections.defaultdict(list)
    for edge in graph["edges"]:
        before[edge["to"]].append(edge["from"])
    edges = set()
    for target in (node for node in list(before) if owners[node]):
        pending, seen = list(before[target]), set()
        while pending:
            node = pending.pop()
            if owners[node]:
                edges.add((owners[node], owners[target]))
            elif node not in seen:
                seen.add(node)
                pending.extend(before[node])
    return edges


def one_of_each_torchvision_file(only):
    from torchvision import models

    files = {}
    for name, build in model_sets.torchvision(only):
        builder = models.get_model_builder(name)
        model = f"{builder.__module__}:{builder.__name__}"
        files.setdefault(name if only else builder.__module__, (model, build))
    return files.values()


def named_models(kind, only):
    if kind == "torchvision":
        return one_of_each_torchvision_file(only)
    if kind == "mindcv":
        return [(f"mindcv.models:{n.partition('@')[0]}", b) for n, b in model_sets.mindcv(only)]
    raise SystemExit(__doc__)


def main():
    kind, *only = sys.argv[1:]
    shares, found, total = [], 0, 0
    for model, build in named_models(kind, only):
        try:
            real, layers = edges_of_run(*build(), is_torch=kind != "mindcv")
        except Exception as error:
            print(f"{model}: does not run here: {str(error)[:60]!r}", flush=True)
            continue
        drawn = {(a, b) for a, b in edges_of_source(model, layers) if {a, b} <= layers}
        missing, extra = sorted(real - drawn), {(a, b) for a, b in drawn - real if a != b}
        print(f"{model}: {len(real & drawn)} of {len(real)}, {len(extra)} more", *missing[:2])
        sys.stdout.flush()
        shares.append(len(real & drawn) / len(real))
        found, total = found + len(real & drawn), total + len(real)
    print(f"{found} of {total} edges ({found / total:.1%}) in {len(shares)} models; ", end="")
    print(f"{sum(share >= 0.95 for share in shares)} have 95%, the worst {min(shares):.1%}")


if __name__ == "__main__":
    main()
