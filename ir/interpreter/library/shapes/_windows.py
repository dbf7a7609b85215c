"""Rules for convolutions, pooling and resizing."""

from _forms import *
from _irtool import cost, form, is_size, refuse, surely
from _products import elements, one_dtype


def slide(lengths, kernel, stride, padding, dilation=1, ceil_mode=False):
    """`padding` is "valid", "same", one for each axis, or a pair for each."""
    count, result = len(lengths), []
    kernel, stride, dilation = (each_axis(each, count) for each in (kernel, stride, dilation))
    if is_a(padding, str) and padding == "same":
        return [(length + step - 1) // step for length, step in zip(lengths, stride)]
    padding = sizes([0 if is_a(padding, str) else padding])
    if len(padding) != 2 * count:
        padding = [side for side in each_axis(padding, count) for _ in "ab"]
    for i, length in enumerate(lengths):
        padded, reach = (
            length + padding[2 * i] + padding[2 * i + 1],
            dilation[i] * (kernel[i] - 1) + 1,
        )
        steps = (padded - reach + (stride[i] - 1 if ceil_mode else 0)) // stride[i]
        if surely(steps < 0):
            refuse("a window of {} does not fit in a size of {}", reach, padded)
        # No window starts in the padding at the end.
        if ceil_mode and not surely(reach >= stride[i] + padding[2 * i + 1]):
            steps = min(steps, (length + padding[2 * i] - 1) // stride[i])
        result.append(steps + 1)
    return result


def _image(x, count):
    if x.shape is not None and rank(x) - count not in (1, 2):
        refuse(f"it needs {count + 1} or {count + 2} dimensions")
    return last(x, count + 1)


def _convolution(count):
    def rule(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1):
        channels, *lengths = _image(x, count)
        made, each, *kernel = last(weight, count + 2)
        agree(channels, each * groups, "it gets {} channels and expects {}")
        lengths = slide(lengths, kernel, stride, padding, dilation)
        result = ending(x, count + 1, [made, *lengths], one_dtype(x, weight))
        cost(elements(result) * each * product(kernel))
        return result

    return rule


def _transposed(count):
    def rule(x, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1):
        channels, *lengths = _image(x, count)
        taken, each, *kernel = last(weight, count + 2)
        agree(channels, taken, "it gets {} channels and expects {}")
        rows = [each_axis(value, count) for value in (stride, padding, output_padding, dilation)]
        lengths = [
            (n - 1) * step - 2 * pad + extra + gap * (k - 1) + 1
            for n, k, step, pad, extra, gap in zip(lengths, kernel, *rows)
        ]
        cost(elements(x) * each * product(kernel))
        return ending(x, count + 1, [each * groups, *lengths], one_dtype(x, weight))

    return rule


def _with_indices(x, wanted):
    return (x, cast(x, "int64")) if wanted else x


def _max_pool(count):
    def rule(
        x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False
    ):
        step = kernel_size if stride is None or surely(stride == []) else stride
        lengths = slide(_image(x, count)[1:], kernel_size, step, padding, dilation, ceil_mode)
        return _with_indices(ending(x, count, lengths), return_indices)

    return rule


def _average_pool(count):
    def rule(x, kernel_size, stride=None, padding=0, ceil_mode=False, *args, **options):
        return _max_pool(count)(x, kernel_size, stride, padding, 1, ceil_mode)

    return rule


def _adaptive(count):
    def rule(x, output_size, return_indices=False):
        wanted = output_size if isinstance(output_size, (tuple, list)) else [output_size] * count
        pairs = zip(last(x, count), wanted)
        lengths = [own if each is None else size(each) for own, each in pairs]
        return _with_indices(ending(x, count, lengths), return_indices)

    return rule


def _scaled(length, factor):
    if surely(factor == int(factor)):
        return length * int(factor)
    return length // int(1 / factor) if factor in (0.5, 0.25, 0.125) else int(length * factor)


class Windows:
    conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
    conv_transpose1d, conv_transpose2d, conv_transpose3d = map(_transposed, (1, 2, 3))
    max_pool1d, max_pool2d, max_pool3d = map(_max_pool, (1, 2, 3))
    avg_pool1d, avg_pool2d, avg_pool3d = map(_average_pool, (1, 2, 3))
    adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = map(_adaptive, (1, 2, 3))
    adaptive_max_pool1d, adaptive_max_pool2d, adaptive_max_pool3d = map(_adaptive, (1, 2, 3))

    def interpolate(x, size=None, scale_factor=None, *args, **options):
        count = rank(x) - 2
        if size is not None:
            return ending(x, count, (ANY,) * count if is_form(size) else each_axis(size, count))
        factors = (
            scale_factor if isinstance(scale_factor, (tuple, list)) else [scale_factor] * count
        )
        return ending(x, count, [_scaled(n, factor) for n, factor in zip(x.shape[2:], factors)])

    upsample = interpolate

    def unfold(x, kernel_size, dilation=1, padding=0, stride=1):
        channels, *lengths = _image(x, 2)
        places = product(slide(lengths, kernel_size, stride, padding, dilation))
        return ending(x, 3, (channels * product(each_axis(kernel_size, 2)), places))

    def fold(x, output_size, kernel_size, dilation=1, padding=0, stride=1):
        channels = last(x, 2)[0] // product(each_axis(kernel_size, 2))
        return ending(x, 2, (channels, *each_axis(output_size, 2)))

    def grid_sample(x, grid, *args, **options):
        return form(x.shape[:2] + grid.shape[1:-1], x.dtype)
