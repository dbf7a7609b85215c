"""Checks what `save` writes against the network that the tree gives."""

import mindspore as ms
import numpy as np
import safetensors.torch

from support.importing import load


def reloaded(fw, tree, name="Net"):
    """The network that the saved source builds, with the saved weights."""
    source, weights = tree.save(fw.folder / "saved", weights=True)
    with open(source, encoding="utf-8") as file:
        text = file.read()
    assert "irtool" not in text
    network = getattr(load(text, fw.folder), name)()
    if fw.is_torch:
        network.load_state_dict(safetensors.torch.load_file(weights))
    else:
        parameters = ms.load_checkpoint(weights, format="safetensors")
        assert ms.load_param_into_net(network, parameters) == ([], [])
    return fw.train(network, False)


def assert_reloads(fw, tree):
    assert fw.run(reloaded(fw, tree)) == fw.run(tree.get_network())


def array(tensor):
    return np.array(tensor.asnumpy() if hasattr(tensor, "asnumpy") else tensor.detach().numpy())


def state_of(fw, network):
    tensors = network.state_dict() if fw.is_torch else network.parameters_dict()
    return {key: array(each).tolist() for key, each in tensors.items()}
