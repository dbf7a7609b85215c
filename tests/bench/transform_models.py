"""Applies each transform to real models, compares with the original, and reloads the saved result.

    python tests/bench/transform_models.py SET [NAME...] [--only=A,B]

A SET is mindcv, torchvision, timm or transformers. The transforms are named as in TRANSFORMS.
`fold` also says how many pairs `torch.fx`'s fuser folds that irtool does not. For timm, set
TIMM_FUSED_ATTN=0, so that its hand-written attention runs.
"""

import copy
import sys
import tempfile
import warnings
from pathlib import Path

import irtool
import numpy as np
import saved_models
from irtool import SymbolTree, transforms
from model_sets import SETS
from outputs import error_of, run

RANDOM = np.random.default_rng(0)


def tensors(network):
    if hasattr(network, "modules"):
        return network.state_dict(keep_vars=True)
    return dict(network.parameters_and_names())


def array(tensor):
    return tensor.asnumpy() if hasattr(tensor, "asnumpy") else tensor.detach().numpy()


def put(tensor, values):
    if hasattr(tensor, "asnumpy"):
        tensor.set_data(sys.modules["mindspore"].Tensor(values, tensor.dtype))
    else:
        tensor.data.copy_(sys.modules["torch"].from_numpy(values))


def stir(network, wanted):
    """Zeros and fresh statistics would hide a wrong result."""
    for name, tensor in tensors(network).items():
        values = array(tensor)
        if wanted(name) and values.dtype.kind == "f" and values.size and np.ptp(values) == 0:
            put(tensor, np.asarray(values + RANDOM.uniform(-0.1, 0.1, values.shape), values.dtype))


def after_a_step(network, inputs):
    """The gradients and buffers after one pass in training mode. The network is left as it was."""
    before = {name: array(each).copy() for name, each in tensors(network).items()}
    inputs = [each.repeat_interleave(2, 0) if hasattr(each, "shape") else each for each in inputs]
    try:
        found = (_torch_step if hasattr(network, "modules") else _mindspore_step)(network, inputs)
        return [*found, *(array(each).copy() for each in tensors(network).values())]
    finally:
        for name, each in tensors(network).items():
            if not np.array_equal(array(each), before[name]):
                put(each, before[name])


def _torch_step(network, inputs):
    import torch
    from torch.utils._pytree import tree_leaves

    torch.manual_seed(0)
    np.random.seed(0)  # wav2vec2 masks its input with NumPy.
    try:
        outputs = tree_leaves(network.train()(*inputs))
        loss = sum(each.sin().sum() for each in outputs if getattr(each, "requires_grad", False))
        found = torch.autograd.grad(
            loss, [p for p in network.parameters() if p.requires_grad], allow_unused=True
        )
        return [array(each) for each in found if each is not None]
    finally:
        network.eval()


def _mindspore_step(network, inputs):
    import mindspore as ms

    def loss(*arguments):
        result = network(*arguments)
        return (result[0] if isinstance(result, (tuple, list)) else result).sin().sum()

    # A dropout's own generator cannot be reset, so each gets a new one.
    for _, cell in network.cells_and_names():
        if isinstance(cell, ms.nn.Dropout) and cell.p:
            cell.dropout = ms.ops.Dropout(1.0 - cell.p, 1, 1)
    try:
        network.set_train()
        return [array(each) for each in ms.grad(loss, None, network.trainable_params())(*inputs)]
    finally:
        network.set_train(False)


def missed_beside_fx(network, folded):
    from torch.fx import symbolic_trace
    from torch.fx.experimental.optimization import fuse

    def norms(graph):
        calls = (node.target for node in graph.graph.nodes if node.op == "call_module")
        return {path for path in calls if hasattr(network.get_submodule(path), "running_var")}

    try:
        theirs = norms(symbolic_trace(network)) - norms(fuse(copy.deepcopy(network)))
        return f", fx +{len(theirs - set(folded))}"
    except Exception:
        return ", fx fails"


def merged(tree):
    """Returns the result, and the network to compare with."""
    transforms.add_lora(tree)
    adapted = tree.get_network()
    stir(adapted, lambda name: name.endswith("lora_B"))
    return transforms.merge_lora(tree), adapted


# With the largest error that is accepted.
TRANSFORMS = {
    "fold": (transforms.fold_batch_norm, 1e-3),
    "fuse": (transforms.fuse_attention, 1e-3),
    "lora": (transforms.add_lora, 1e-4),
    "merge": (merged, 1e-3),
    "checkpoint": (transforms.checkpoint_activations, 1e-4),
    "int8": (transforms.quantise_weights, 0.05),
}


def attempt(label, network, inputs, expected, folder):
    tree = SymbolTree.create(network)
    function, tolerance = TRANSFORMS[label]
    result = function(tree)
    if label == "merge":
        result, expected = result[0], run(result[1], inputs)
    counts = f"{len(result.changed)}/{len(result.changed) + len(result.left)}"
    if label == "fold" and hasattr(network, "modules") and (result or result.left):
        counts += missed_beside_fx(network, result.changed)
    reasons = "".join(f"\n        {reason}" for reason in dict.fromkeys(result.left.values()))
    if not result:
        return f"left {counts}{reasons}" if result.left else "", False
    outputs, lines = saved_models.write(tree, inputs, folder)
    error = error_of(expected, outputs)
    if label == "checkpoint":
        try:
            reference = after_a_step(network, inputs)
        except Exception:
            counts += ", does not train here"
        else:
            found = after_a_step(tree.get_network(), inputs)
            error = max(
                error,
                error_of(
                    *([np.concatenate([x.ravel() for x in each])] for each in (reference, found))
                ),
            )
    verdict = "passed" if error <= tolerance else "WRONG"
    return f"{verdict} {counts}, error {error:.0e}, {lines} lines{reasons}", True


def main():
    warnings.simplefilter("ignore")
    models, *names = (word for word in sys.argv[1:] if not word.startswith("--only="))
    only = [word[7:].split(",") for word in sys.argv if word.startswith("--only=")]
    for name, build in SETS[models](names):
        try:
            network, inputs = build()
            stir(network, lambda _: True)
            expected = run(network, inputs)
        except Exception as error:
            print(f"{name:28} left out: {str(error)[:80]!r}", flush=True)
            continue
        for label in only[0] if only else TRANSFORMS:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, label)
                try:
                    verdict, is_saved = attempt(label, network, inputs, expected, folder)
                except irtool.Error as error:
                    verdict, is_saved = f"REFUSED: {error}", False
                except Exception as error:
                    verdict, is_saved = f"FAILED: {type(error).__name__}: {str(error)[:300]}", False
                fault = saved_models.check(models, name, [folder])[0] if is_saved else ""
            if verdict:
                print(
                    f"{name:28} {label:11} {f'FAILED once saved: {fault}' if fault else verdict}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
