"""Runs a script on fake tensors, and prints the devices of all that its `main` returns."""

import runpy
import sys

import torch
from torch.utils._pytree import tree_leaves

sys.argv.pop(0)
script = runpy.run_path(sys.argv[0])
# Only the script's own import can have registered the backend.
with sys.modules["torch_npu"].Faking(allow_non_fake_inputs=True):
    for name, results in script["main"]().items():
        tensors = [each for each in tree_leaves(results) if isinstance(each, torch.Tensor)]
        print(name, *sorted({str(each.device) for each in tensors}))
