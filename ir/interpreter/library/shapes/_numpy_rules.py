"""The shape rules of NumPy, for the arrays that constructors turn into weights and tables."""

from _factories import Factories, filled, of_data
from _forms import *
from _irtool import form
from _layout import Layout
from _pointwise import Pointwise, same
from _reductions import reduced


def _untyped(rule):
    """NumPy has its own ways with dtypes."""
    return lambda *args, dtype=None, **options: cast(rule(*args, **options), chosen(dtype, None))


def _filled(shape, dtype=None):
    return form(sizes([shape]), chosen(dtype, "float64"))


def _drawn(a=0, b=1, size=None):
    return _filled(size)


class NumPy:
    SHARED = (
        "setitem get_shape get_ndim get_dtype get_T reshape swapaxes squeeze tile astype element"
    )

    zeros = ones = empty = random_random = random_standard_normal = _filled
    random_normal = random_uniform = _drawn
    random_rand = random_randn = filled("float64")
    arange, eye, full = map(_untyped, (Factories.arange, Factories.eye, Factories.full))
    concatenate, stack = _untyped(Layout.cat), _untyped(Layout.stack)
    expand_dims, flatten, copy = Layout.unsqueeze, Layout.ravel, same

    sign = abs = log = log2 = exp = sqrt = sin = cos = floor = ceil = _untyped(same)

    def repeat(x, repeats, dim=None):
        return Layout.repeat_interleave(x, repeats, dim)

    roll = flip = same
    where = _untyped(Pointwise.where)

    def array(data, dtype=None):
        return cast(of_data(data), chosen(dtype, None))

    asarray = array

    def transpose(x, *order):
        return Layout.permute(x, *order) if order else Layout.t(x)

    def sum(x, dim=None, keepdim=False):
        return reduced(x, dim, keepdim, None)

    def meshgrid(*vectors, indexing="xy"):
        return Layout.meshgrid(*vectors, indexing=indexing)

    def getitem(x, index):
        from _indexing import Indexing

        parts = index if is_a(index, tuple) else [index]
        if len(parts) > 1 and any(is_form(part) or is_a(part, list) for part in parts):
            raise TypeError("beside an array, NumPy takes a number for one too")
        return Indexing.getitem(x, index)
