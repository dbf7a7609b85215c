"""Rules for the functions that make tensors."""

import math

from _forms import *
from _irtool import form, is_size, surely


def of_data(data):
    """The form of a number, or of nested lists of them."""
    if is_form(data):
        return data
    if not isinstance(data, (tuple, list, range)):
        return form((), promote([data]))
    if len(data) == 0:
        return form((0,), "float32")
    rows = [of_data(each) for each in (data if len(data) <= 64 else data[:1])]
    dtype = promote([form((1,), row.dtype) for row in rows])
    return form((len(data), *rows[0].shape), dtype if len(data) <= 64 or dtype in FLOATS else None)


def filled(usual):
    def rule(*given, size=None, dtype=None, **options):
        return form(sizes(given or [size]), chosen(dtype, usual))

    return rule


def _typed(dtype):
    """`torch.FloatTensor` takes sizes or data."""

    def rule(*given, **options):
        if len(given) == 1 and not is_size(given[0]):
            if is_a(given[0], tuple):
                raise TypeError("a `Size` is a shape, and another tuple is data")
            return cast(of_data(given[0]), dtype)
        return form(sizes(given) or (0,), dtype)

    return rule


class Factories:
    zeros = ones = empty = rand = randn = filled("float32")
    Tensor = FloatTensor = _typed("float32")
    LongTensor, IntTensor, BoolTensor = _typed("int64"), _typed("int32"), _typed("bool")

    def full(size, fill_value, dtype=None, **options):
        return form(sizes([size]), chosen(dtype, promote([fill_value])))

    def randint(*given, size=None, dtype=None, **options):
        return form(sizes([given[-1] if size is None else size]), chosen(dtype, "int64"))

    def normal(mean=0, std=1, size=None, dtype=None, **options):
        if size is not None:
            return form(sizes([size]), chosen(dtype, "float32"))
        return broadcast_all([each for each in (mean, std) if is_form(each)], promote([mean, std]))

    def randperm(n, dtype=None, **options):
        return form((size(n),), chosen(dtype, "int64"))

    def zeros_like(x, *args, dtype=None, **options):
        return cast(x, chosen(dtype, x.dtype))

    ones_like = empty_like = full_like = rand_like = randn_like = zeros_like

    def new_zeros(x, *given, **options):
        return filled(x.dtype)(*given, **options)

    new_ones = new_empty = new_zeros

    def new(x, *given):
        return _typed(x.dtype)(*given)

    def new_full(x, size, fill_value, **options):
        return filled(x.dtype)(size, **options)

    def tensor(data, dtype=None, **options):
        return cast(of_data(data), chosen(dtype, of_data(data).dtype))

    as_tensor = from_numpy = scalar_tensor = asarray = tensor

    def new_tensor(x, data, dtype=None, **options):
        return cast(of_data(data), chosen(dtype, x.dtype))

    def arange(start=0, end=None, step=1, dtype=None, **options):
        start, end = (0, start) if end is None else (start, end)
        usual = promote([start, end, step])
        if any(is_form(each) for each in (start, end, step)):
            count = ANY
        elif usual == "int64" and surely(step > 0):
            count = (end - start + step - 1) // step
        else:
            count = math.ceil((end - start) / step)
        return form((0 if surely(count < 0) else count,), chosen(dtype, usual))

    def linspace(start, end, steps, dtype=None, **options):
        return form((size(steps),), chosen(dtype, "float32"))

    logspace = linspace

    def eye(n, m=None, dtype=None, **options):
        return form((size(n), size(n if m is None else m)), chosen(dtype, "float32"))

    def hann_window(window_length, periodic=True, dtype=None, **options):
        return form((size(window_length),), chosen(dtype, "float32"))
