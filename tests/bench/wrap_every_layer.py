"""Wraps every layer call of real models in a counting identity, and checks the rebuilt network.

    python tests/bench/wrap_every_layer.py mindcv|torchvision|timm|transformers [NAME...] [--peer]

A model passes if its outputs are bit-identical, and there are as many counts as forward hooks see
on all its layers. With --peer, `torch.fx` traces each PyTorch model too.
"""

import argparse
import collections
import traceback
import warnings

from irtool import SymbolTree
from model_sets import SETS
from outputs import identical, run


def cells_of(network):
    """`cells_and_names` would skip an empty container, which is called like any other."""
    cells = {id(network): network}
    for child in network._cells.values():
        cells.update({id(cell): cell for cell in (() if child is None else cells_of(child))})
    return cells.values()


def count_hooks(network, inputs):
    layers = network.modules() if hasattr(network, "modules") else cells_of(network)
    seen = []
    handles = [
        layer.register_forward_hook(lambda layer, inputs, output: seen.append(layer))
        for layer in layers
        if layer is not network
    ]
    outputs = run(network, inputs, as_called=True)
    for handle in handles:
        handle.remove()
    return outputs, len(seen)


def check(network, inputs, expected, hooks):
    import counting

    tree = SymbolTree.create(network)
    for node in tree.find(counting.Counter.__base__):
        tree.wrap(node, counting.Counter())
    rebuilt = tree.get_network()
    counting.calls[0] = 0
    if not identical(run(rebuilt, inputs, as_called=True), expected):
        return "differs"
    return "passed" if counting.calls[0] == hooks else f"miscounted: {counting.calls[0]} of {hooks}"


def traces(network, inputs, expected):
    import torch.fx

    try:
        return identical(run(torch.fx.symbolic_trace(network), inputs, as_called=True), expected)
    except Exception:
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", choices=SETS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--peer", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    tally = collections.Counter()
    for name, build in SETS[arguments.models](arguments.names):
        try:
            network, inputs = build()
            expected, hooks = count_hooks(network, inputs)
        except Exception as error:
            verdict = f"left out: {type(error).__name__}: {str(error)[:80]!r}"
        else:
            try:
                verdict = check(network, inputs, expected, hooks)
            except Exception:
                verdict = f"raised: {traceback.format_exc(limit=-3)}"
            if arguments.peer:
                tally["torch.fx passed"] += traces(network, inputs, expected)
        tally[verdict.partition(":")[0]] += 1
        print(f"{name:32} {verdict}", flush=True)
    print(dict(tally))


if __name__ == "__main__":
    main()
