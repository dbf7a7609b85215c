"""An identity layer that counts its calls, for whichever framework is imported."""

import sys

calls = [0]

if "mindspore" in sys.modules:
    from mindspore import nn

    class Counter(nn.Cell):
        def construct(self, value):
            calls[0] += 1
            return value
else:
    from torch import nn

    class Counter(nn.Module):
        def forward(self, value):
            calls[0] += 1
            return value
