from mindspore.mint.nn.layers import *
