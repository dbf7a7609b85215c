"""A Python backend named `npu`. Its tensors are fake: they have devices and shapes, but no data."""

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils import backend_registration
from torch.utils._pytree import tree_leaves


class Npu(backend_registration._DummyBackendModule):
    index = 0

    def device_count(self):
        return 2

    def current_device(self):
        return self.index

    def set_device(self, index):
        self.index = index

    def get_amp_supported_dtype(self):
        return [torch.float16, torch.bfloat16]


class Faking(FakeTensorMode):
    avoid_device_init = True  # So that `to` makes a real tensor fake, and calls no kernel.

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        # What stays on the CPU is real, since `Module.to` cannot move fake parameters.
        given = tree_leaves((args, kwargs))
        if types or any(isinstance(each, torch.device) and each.type != "cpu" for each in given):
            return super().__torch_dispatch__(func, types, args, kwargs or {})
        return func(*args, **kwargs or {})


def npu_weight_quant_batchmatmul(
    x, weight, antiquant_scale, *, antiquant_offset, bias, antiquant_group_size
):
    """Checks the documented layouts and types, and gives a result of the documented shape."""
    rows, columns = weight.shape
    groups = -(-rows // (antiquant_group_size or rows))
    assert x.ndim == 2 and x.shape[1] == rows and weight.dtype == torch.int8
    assert antiquant_scale.shape == antiquant_offset.shape == (groups, columns)
    assert x.dtype == antiquant_scale.dtype == antiquant_offset.dtype
    assert bias.dtype == {torch.float16: torch.float16, torch.bfloat16: torch.float32}[x.dtype]
    return x.new_empty(len(x), columns)


npu = Npu()
backend_registration._setup_privateuseone_for_python_backend("npu", npu)
library = torch.library.Library("_", "IMPL")
library.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")
