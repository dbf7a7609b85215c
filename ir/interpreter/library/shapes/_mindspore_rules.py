"""MindSpore's shape rules. A primitive's rule takes its settings, and gives the rule for a call."""

from _factories import Factories, of_data
from _forms import *
from _indexing import Indexing
from _irtool import dtype_name, form, surely
from _layout import Layout
from _pointwise import Pointwise, same
from _products import Products
from _reductions import Reductions, reduced
from _windows import Windows, slide


def _plain(rule):
    """For a primitive without settings."""
    return lambda: rule


def _total(x, dim=None, keepdim=False, dtype=None):
    return reduced(x, dim, keepdim, chosen(dtype, x.dtype if x.dtype in FLOATS else None))


def _filled(shape=None, dtype=None, size=None):
    return form(sizes([size if shape is None else shape]), chosen(dtype, "float32"))


def _swapped(x, wanted):
    return Layout.get_mT(x) if wanted else x


def _pool(kernel_size=1, strides=1, pad_mode="valid"):
    return lambda x: ending(x, 2, slide(last(x, 2), kernel_size, strides, pad_mode.lower()))


class MindSpore:
    # These are as in PyTorch.
    SHARED = (
        "get_shape get_ndim get_dtype get_T get_mT dim ndimension numel nelement reshape view "
        "view_as reshape_as permute swapaxes swapdims movedim moveaxis t ravel squeeze unsqueeze "
        "expand_as broadcast_to tile repeat_interleave cat concat stack chunk unbind split "
        "getitem setitem element narrow index_select masked_select masked_fill where method_where "
        "softmax log_softmax float half int long bool astype to type_as clone contiguous flip roll "
        "triu tril mm addmm outer einsum zeros_like ones_like full_like new_zeros "
        "new_ones rand randn full linspace eye from_numpy tensor all any amax amin logsumexp norm "
        "interpolate adaptive_avg_pool1d adaptive_avg_pool2d adaptive_max_pool2d pixel_shuffle "
        "pixel_unshuffle grid_sample layer_norm unfold expect"
    )

    sum = mean = prod = reduce_sum = reduce_mean = reduce_max = reduce_min = _total
    zeros = ones = standard_normal = _filled
    expand_dims, cast, shape, rank = Layout.unsqueeze, Pointwise.astype, Pointwise.get_shape, rank
    get_size = size = Pointwise.numel
    stop_gradient = identity = copy = value = asnumpy = numpy = depend = clip_by_value = same
    unstack, dense = Layout.unbind, Products.linear

    def Tensor(input_data=None, dtype=None, shape=None, init=None):
        if input_data is None:
            return _filled(shape, dtype)
        return Factories.tensor(input_data, dtype)

    def initializer(init, shape=None, dtype=None):
        if shape is None:
            return init
        return _filled(shape, dtype)

    def arange(start=0, end=None, step=1, dtype=None):
        return Factories.arange(start, end, step, dtype)

    def matmul(a, other):
        return cast(Products.matmul(cast(a, None), cast(other, None)), promote([a, other]))

    bmm = matmul

    def transpose(x, *order, input_perm=None):
        order = order or ([] if input_perm is None else [input_perm])
        if not order:
            return Layout.t(x)
        if len(order) == 2 and rank(x) > 2:
            return Layout.transpose(x, *order)
        if len(order) == 2 and order[0] % 2 == 0:
            raise TypeError("releases differ on whether it swaps or keeps them")
        return Layout.permute(x, *order)

    def pad(x, padding, mode="constant", value=None):
        return cast(Layout.pad(x, padding), None if x.dtype == "bool" else x.dtype)

    def flatten(x, order="C", start_dim=1, end_dim=-1):
        return Layout.flatten(x, start_dim, end_dim) if rank(x) > 1 else x

    def method_flatten(x, start_dim=0, end_dim=-1):
        return Layout.flatten(x, 0 if is_a(start_dim, str) else start_dim, end_dim)

    def var(x, dim=None, ddof=0, keepdim=False, **options):
        return reduced(x, dim, keepdim, x.dtype)

    std = var

    def max(x, dim=None, keepdim=False):
        values = reduced(x, dim, keepdim, x.dtype)
        return values, cast(values, "int64")

    def method_max(x):
        return reduced(x, None, False, x.dtype)

    min, method_min = max, method_max

    def argmax(x, dim=None, keepdim=False):
        return reduced(x, dim, keepdim, None)

    argmin = argmax

    def gather(x, indices, dim):
        return form(put(x.shape, axis(dim, rank(x)), *indices.shape), x.dtype)

    def method_gather(x, indices, dim):
        return cast(dim, x.dtype) if is_form(dim) else MindSpore.gather(x, indices, dim)

    def cumsum(x, dim, dtype=None):
        return cast(Pointwise.cumsum(x, dim), chosen(dtype, x.dtype if x.dtype in FLOATS else None))

    def meshgrid(*vectors, indexing="xy"):
        return Layout.meshgrid(*vectors, indexing=indexing)

    def conv2d(x, weight, bias=None, stride=1, pad_mode="valid", padding=0, dilation=1, groups=1):
        padding = padding if pad_mode == "pad" else pad_mode
        return Windows.conv2d(x, weight, bias, stride, padding, dilation, groups)

    def avg_pool2d(x, kernel_size=1, stride=1, padding=0, ceil_mode=False, **options):
        return Windows.avg_pool2d(x, kernel_size, stride, padding, ceil_mode)

    Reshape, Transpose, Shape = _plain(Layout.reshape), _plain(Layout.permute), _plain(shape)
    ExpandDims, Cast, Tile = _plain(expand_dims), _plain(cast), _plain(Layout.tile)
    Zeros = Ones = _plain(_filled)
    ZerosLike = OnesLike = Identity = Depend = BiasAdd = _plain(same)
    DType, Rank, Size = _plain(Pointwise.get_dtype), _plain(rank), _plain(size)
    Flatten, Gather, Select = _plain(flatten), _plain(gather), _plain(Pointwise.where)
    MaxPool = AvgPool = _pool

    def Conv2D(
        out_channel, kernel_size, mode=1, pad_mode="valid", pad=0, stride=1, dilation=1, group=1,
        data_format="NCHW",
    ):  # fmt: skip
        assert data_format == "NCHW"
        return lambda x, w: MindSpore.conv2d(x, w, None, stride, pad_mode, pad, dilation, group)

    def LayerNorm(begin_norm_axis=1, begin_params_axis=1, epsilon=None):
        def rule(x, gamma, beta):
            mean = reduced(x, list(range(axis(begin_norm_axis, rank(x)), rank(x))), True, None)
            return Products.layer_norm(x, gamma.shape), mean, mean

        return rule

    def OneHot(dim=-1):
        def rule(x, depth, on_value, off_value):
            wider = Layout.unsqueeze(x, dim)
            return form(put(wider.shape, axis(dim, rank(wider)), size(depth)), on_value.dtype)

        return rule

    def Argmax(dim=-1, output_type=None):
        return lambda x: MindSpore.argmax(x, dim)

    def topk(x, k, dim=None, largest=True, sorted=True):
        values = Reductions.topk(x, k, -1 if dim is None else dim)[0]
        return values, cast(values, None)

    def TopK(sorted=True):
        return MindSpore.topk

    def sort(x, dim=-1, descending=False):
        return x, cast(x, None)

    def one_hot(x, depth, on_value=None, off_value=None, dim=-1):
        return MindSpore.OneHot(dim)(
            x, depth, on_value if is_form(on_value) else cast(x, None), None
        )

    def Softmax(*args, **options):
        return same

    LogSoftmax = L2Normalize = Roll = Softmax

    def ReduceMean(keepdim=False):
        return lambda x, dim=(): _total(x, dim, keepdim)

    ReduceSum = ReduceMax = ReduceMin = ReduceProd = ReduceMean

    def Concat(dim=0):
        return lambda tensors: Layout.cat(tensors, dim)

    def Stack(dim=0):
        return lambda tensors: Layout.stack(tensors, dim)

    def Unstack(dim=0):
        return lambda x: Layout.unbind(x, dim)

    def Split(dim=0, output_num=1):
        return lambda x: Layout.chunk(x, output_num, dim)

    def Squeeze(dim=()):
        return lambda x: Layout.squeeze(x, None if dim == () else dim)

    def BroadcastTo(shape):
        return lambda x: Layout.expand(x, shape)

    def MatMul(transpose_a=False, transpose_b=False):
        return lambda a, b: MindSpore.matmul(_swapped(a, transpose_a), _swapped(b, transpose_b))

    BatchMatMul = MatMul

    def Pad(paddings):
        return lambda x: Layout.pad(x, [side for pair in paddings[::-1] for side in pair])

    def AdaptiveAvgPool2D(output_size):
        return lambda x: Windows.adaptive_avg_pool2d(x, output_size)

    def ResizeNearestNeighbor(size, align_corners=False):
        return lambda x: Windows.interpolate(x, size)

    def ResizeBilinearV2(*args, **options):
        return lambda x, size: Windows.interpolate(x, size)
