"""Runs a project of several files in this process, so that a framework is imported only once."""

import importlib
import runpy
import sys
import warnings
from pathlib import Path
from unittest import mock

import mindspore as ms
import numpy as np


def plain(value):
    """With the sort of each array, since a Tensor in the place of one is another result."""
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if hasattr(value, "asnumpy") or hasattr(value, "detach"):
        return "tensor", plain(
            value.asnumpy() if hasattr(value, "asnumpy") else value.detach().numpy()
        )
    return str(np.round(np.asarray(value) * 1.0, 5).tolist())  # As text, where NaN equals NaN.


def result_of(top, script="main.py"):
    """What the script sets `result` to, with the project's top and its `src` on `sys.path`."""
    top = Path(top).resolve()
    path = [str((top / script).parent), str(top), str(top / "src"), *sys.path]
    known = set(sys.modules)
    importlib.invalidate_caches()
    ms.set_context(mode=ms.PYNATIVE_MODE)
    try:
        with (
            mock.patch.multiple(sys, path=path, dont_write_bytecode=True),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore")
            return plain(runpy.run_path(str(top / script))["result"])
    finally:
        for name in set(sys.modules) - known:
            spec = getattr(sys.modules[name], "__spec__", None)
            places = [getattr(spec, key, "") for key in ("origin", "submodule_search_locations")]
            if str(top) in str(places):
                del sys.modules[name]
