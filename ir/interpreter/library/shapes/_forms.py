"""What the shape rules have in common.

A rule gets a `Form` for each tensor, and gives forms or plain values. A size is a number, an
expression of names, or unknown. `refuse` says that the framework raises. Any other exception only
leaves the result unknown, so a rule need not handle what it does not understand.
"""

from _irtool import dtype_name, form, is_cut_from, is_size, refuse, surely, unknown

ANY = unknown("int")
FLOATS = ("float16", "bfloat16", "float32", "float64")
WHOLE = ("uint8", "int8", "int16", "int32", "int64")


class Form:
    """Made by `form`. If its rank is not known, `shape` is None, and `tail` its last sizes."""

    def __bool__(self):
        raise TypeError("a tensor's values are not known")


def is_a(value, cls):
    """Never so of an unknown number, or of a named size."""
    return surely(type(value) is cls)


def is_form(value):
    return is_a(value, Form)


def rank(x):
    return len(x.shape)


def cast(x, dtype):
    return form(x.tail, dtype, x.shape is not None)


def last(x, count):
    if x.shape is not None and len(x.shape) < count:
        refuse(f"it needs {count} or more dimensions")
    return ((ANY,) * count + x.tail)[len(x.tail) :]


def ending(x, count, sizes, dtype=None):
    """With other sizes in the place of its last few."""
    kept = x.tail[: max(len(x.tail) - count, 0)]
    return form(kept + tuple(sizes), dtype or x.dtype, x.shape is not None)


def axis(dim, count):
    if not is_a(dim, int):
        raise TypeError("the axis is not known")
    if not -max(count, 1) <= dim < max(count, 1):
        refuse(f"there is no dimension {dim}")
    return dim % max(count, 1)


def axes(dims, count):
    return [axis(dim, count) for dim in (dims if isinstance(dims, (tuple, list)) else [dims])]


def put(shape, position, *sizes):
    return (*shape[:position], *sizes, *shape[position + 1 :])


def size(value):
    """A tensor of one number may stand for a size."""
    if is_form(value) and value.shape == ():
        return ANY
    if not is_size(value):
        raise TypeError("it is no size")
    return value


def sizes(values):
    """Of `f(2, 3)` or `f((2, 3))`."""
    if len(values) == 1 and isinstance(values[0], (tuple, list)):
        values = values[0]
    elif len(values) == 1:
        return (size(values[0]),)
    return tuple([ANY if is_form(each) else size(each) for each in values])


def each_axis(value, count):
    values = sizes([value])
    if len(values) not in (1, count):
        raise TypeError("there is not one for each axis")
    return values * (count // len(values))


def product(values):
    result = 1
    for value in values:
        result = result * value
    return result


def agree(a, b, what):
    """The one size that both must be. `what` has a `{}` for each."""
    if surely(a != b):
        refuse(what, a, b)
    return a if surely(a == a) and not is_a(b, int) else b


def broadcast(a, b):
    if len(a) < len(b):
        a, b = b, a
    extra = len(a) - len(b)
    return a[:extra] + tuple([_wider(a[extra + i], b[i]) for i in range(len(b))])


def _wider(a, b):
    if surely(a == b) or surely(b == 1):
        return a
    if surely(a == 1):
        return b
    if is_cut_from(a, b) or is_cut_from(b, a):  # As `mask[:T]` is. They must then be equal.
        return b if is_cut_from(a, b) else a
    if surely(a != 1) and surely(b != 1):
        return agree(a, b, "sizes of {} and {} do not broadcast")
    return a if surely(a != 1) else (b if surely(b != 1) else ANY)


def broadcast_all(forms, dtype):
    shape, is_ranked = (), True
    for x in forms:
        shape = broadcast(shape, x.tail)
        is_ranked = is_ranked and x.shape is not None
    for x in forms:
        if x.shape is None:  # Its other sizes may widen any 1.
            shape = broadcast(shape, (ANY,) * (len(shape) - len(x.tail)) + x.tail)
    return form(shape, dtype, is_ranked)


def kind(dtype):
    return 3 if "complex" in dtype else (2 if "float" in dtype else int(dtype != "bool"))


def _common(a, b):
    if a is None or a == b or kind(a) != kind(b):
        return b if a is None or kind(b) > kind(a) else a
    pair = {a, b}
    if pair == {"float16", "bfloat16"} or pair == {"uint8", "int8"}:
        return "float32" if kind(a) == 2 else "int16"
    order = (*WHOLE, *FLOATS, "complex64", "complex128")
    return a if order.index(a) > order.index(b) else b


def _dtype_of_number(number):
    for cls, dtype in ((bool, "bool"), (float, "float32"), (int, "int64")):
        if surely(isinstance(number, cls)):
            return dtype
    return "int64" if is_size(number) else None


def promote(operands):
    """PyTorch's way: a number, or a tensor of no dimension, counts only if its kind is higher."""
    best = [None, None, None]
    for each in operands:
        dtype = each.dtype if is_form(each) else _dtype_of_number(each)
        if dtype is None:
            return None
        level = (1 if each.shape == () else 0) if is_form(each) else 2
        best[level] = _common(best[level], dtype)
    result = None
    for dtype in best:
        if dtype is not None and (result is None or kind(dtype) > kind(result)):
            result = dtype
    return result


def floating(dtype):
    return dtype if dtype is None or kind(dtype) >= 2 else "float32"


def real(dtype):
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def chosen(dtype, otherwise):
    """What a `dtype=` argument asks for."""
    return otherwise if surely(dtype is None) else dtype_name(dtype)


def needs_floats(x):
    if x.dtype is not None and kind(x.dtype) < 2:
        refuse(f"it needs floats, and gets {x.dtype}")
