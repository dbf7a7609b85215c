"""Runs small networks on the real MindSpore. It needs no irtool, so that 2.0 can use it too."""

import mindspore as ms
import numpy as np

EAGER, GRAPH = ms.PYNATIVE_MODE, ms.GRAPH_MODE


def plain(result):
    """Tensors as JSON data, in the structure that they came in."""
    if isinstance(result, (tuple, list)):
        return [plain(item) for item in result]
    array = result.asnumpy()
    return {"dtype": str(array.dtype), "shape": list(array.shape), "values": array.ravel().tolist()}


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(expected, list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected):
            assert_same(*pair)
    else:
        assert (actual["dtype"], actual["shape"]) == (expected["dtype"], expected["shape"])
        np.testing.assert_allclose(actual["values"], expected["values"], rtol=1e-5, atol=1e-6)


class WeightedSum(ms.nn.Cell):
    """Gives each element of a result its own weight, so that a gradient shows any mix-up."""

    def __init__(self, network, shape, is_tuple):
        super().__init__()
        self.network = network
        self.is_tuple = is_tuple
        self.weights = ms.Tensor(np.arange(1, np.prod(shape) + 1).reshape(shape), ms.float32)

    def construct(self, *inputs):
        result = self.network(*inputs)
        if self.is_tuple:
            result = result[0]
        return (result * self.weights).sum()


def outputs(cell_class, make_inputs, mode):
    ms.set_context(mode=mode)
    return plain(cell_class()(*make_inputs()))


def gradients(cell_class, make_inputs, mode, like):
    """For each float input; `like` is the cell's output. Empty if that is not a float."""
    first = like[0] if isinstance(like, list) else like
    inputs = make_inputs()
    floats = tuple(i for i, tensor in enumerate(inputs) if "Float" in str(tensor.dtype))
    if "float" not in first["dtype"] or not floats:
        return []
    ms.set_context(mode=mode)
    total = WeightedSum(cell_class(), first["shape"], isinstance(like, list))
    result = plain(ms.grad(total, grad_position=floats)(*inputs))
    return result if isinstance(result, list) else [result]
