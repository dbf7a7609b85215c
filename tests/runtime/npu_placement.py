"""Places a network on a Python backend named `npu`. Fake tensors there raise on mixed devices.

It needs a process of its own, since a backend cannot be unregistered.
"""

from types import SimpleNamespace

import torch
from irtool._runtime.adapter import Setting
from irtool._runtime.channel import Failure
from irtool._runtime.inputs import Inputs
from irtool._runtime.on_torch import Torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils import backend_registration

selected = []


class Npu(backend_registration._DummyBackendModule):
    conv, matmul = SimpleNamespace(allow_hf32=True), SimpleNamespace(allow_hf32=False)
    generator = 1

    def manual_seed_all(self, seed):
        self.generator = seed

    set_rng_state_all = manual_seed_all

    def get_rng_state_all(self):
        return self.generator

    def settings(self):
        return [self.conv.allow_hf32, self.matmul.allow_hf32], self.generator

    def device_count(self):
        return 2

    def set_device(self, index):
        selected.append(index)


class Faking(FakeTensorMode):
    avoid_device_init = True  # So that `to` makes a real tensor fake, and calls no kernel.


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(4, 4)
        self.drop = torch.nn.Dropout()
        self.register_buffer("offset", torch.ones(4))

    def forward(self, pair, named):
        return self.drop(self.linear(pair[0] + pair[1])) + self.offset + named["mask"]


backend_registration._setup_privateuseone_for_python_backend("npu", Npu())
adapter = Torch()
print("auto:", adapter.choose("auto"))
adapter.select(adapter.choose("ascend:1"))
x = torch.ones(2, 4)
network = Net()
inputs = Inputs(adapter, network, (([x, x],), {"named": {"mask": x}}))
with Faking(allow_non_fake_inputs=True), adapter.settings_kept():
    positional, named = inputs.make({})
    try:
        network(*positional, **named)
    except RuntimeError as error:
        print("left on the CPU:", "device" in str(error).lower())
    adapter.place(network)
    adapter.make_comparable(network, Setting("eager", True, 0))
    result = adapter.runner(network, "eager", True)(*positional, **named)
    print("placed:", selected, result.device, adapter.device_of(result))
    adapter.seed(7)
    print("inside:", *torch.npu.settings())
print("after:", *torch.npu.settings())
try:
    adapter.runner(network, "graph", False)
except Failure as failure:
    print("compile:", "torch_npu 2.6 or later and triton-ascend" in str(failure))
