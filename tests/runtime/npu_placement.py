"""Places a network on a Python backend named `npu`. Fake tensors there raise on mixed devices.

It needs a process of its own, since a backend cannot be unregistered.
"""

from types import SimpleNamespace

import torch
from irtool._common.failures import Failure
from irtool._frameworks.base import Setting
from irtool._frameworks.inputs import Inputs
from irtool._frameworks.torch_adapter import Torch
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
framework = Torch()
print("auto:", framework.choose("auto"))
framework.select(framework.choose("ascend:1"))
x = torch.ones(2, 4)
network = Net()
inputs = Inputs(framework, network, (([x, x],), {"named": {"mask": x}}))
with Faking(allow_non_fake_inputs=True), framework.settings_kept():
    positional, named = inputs.make({})
    try:
        network(*positional, **named)
    except RuntimeError as error:
        print("left on the CPU:", "device" in str(error).lower())
    framework.place(network)
    framework.make_comparable(network, Setting("eager", True, 0))
    result = framework.runner(network, "eager", True)(*positional, **named)
    print("placed:", selected, result.device, framework.device_of(result))
    framework.seed(7)
    print("inside:", *torch.npu.settings())
print("after:", *torch.npu.settings())
try:
    framework.runner(network, "graph", False)
except Failure as failure:
    print("compile:", "torch_npu 2.6 or later and triton-ascend" in str(failure))
