"""The short vectors with which constructors work out widths, depths and rates.

Each of FUNCTIONS answers for the one of that name in NumPy, PyTorch or MindSpore, and gets the
package first. NotImplemented leaves the result unknown.
"""

import math

from _irtool import call_method, is_known, single, tensor, unknown

LONGEST = 256
ATTRIBUTES = (
    "shape",
    "ndim",
    "dtype",
    "device",
    "data",
    "T",
    "requires_grad",
    "is_cuda",
    "is_meta",
)


class Vector:
    has_usual_dtype = True
    is_on_default_device = False

    def __init__(self, package, values, is_scalar=False):
        if package != "numpy":
            values = [single(x) if isinstance(x, float) else x for x in values]
        vars(self).update(package=package, values=values, is_scalar=is_scalar)

    def _like(self, values, has_usual_dtype=True):
        vector = Vector(self.package, values, self.is_scalar)
        vector.has_usual_dtype = has_usual_dtype and self.has_usual_dtype
        return vector

    def _scalar(self, value):
        return value if self.package == "numpy" else Vector(self.package, [value], True)

    def _tensor(self):
        """Its shape and dtype, without its values."""
        dtype = None
        if self.has_usual_dtype and self.values and self.package != "numpy":
            dtype = {float: "float32", int: "int64", bool: "bool"}.get(type(self.values[0]))
        return tensor(self.package, () if self.is_scalar else [len(self.values)], dtype)

    def _with(self, other, operation):
        if is_known(other) and isinstance(other, (int, float)):
            return self._like([operation(x, other) for x in self.values])
        if not is_known(other) or type(other) is not Vector:
            return operation(self._tensor(), other)
        if other.is_scalar:
            return self._with(other.item(), operation)
        if self.is_scalar:
            return other._like([operation(self.item(), y) for y in other.values])
        if len(self.values) != len(other.values):
            return operation(self._tensor(), other._tensor())
        return self._like([operation(x, y) for x, y in zip(self.values, other.values)])

    def _apply(self, name, *args, **options):
        if name.endswith("_") or name in ("fill", "sort"):
            self[:] = None
        result = NotImplemented
        if name in FUNCTIONS:
            result = FUNCTIONS[name](self.package, self, *args, **options)
        if is_known(result) and result is NotImplemented:
            return call_method(self._tensor(), name, *args, **options)
        return result

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "data":
            self[:] = None
        if name == "device" and self.is_on_default_device:
            import torch

            return torch.get_default_device()
        if name in ATTRIBUTES or (name == "size" and self.package != "torch"):
            return getattr(self._tensor(), name)
        return lambda *args, **options: self._apply(name, *args, **options)

    def __getitem__(self, index):
        if is_known(index) and type(index) is slice and all(map(is_known, index)):
            return self._like(self.values[index])
        if is_known(index) and type(index) is int:
            return self._scalar(self.values[index])
        return self._tensor()[index]

    def __setitem__(self, index, value):
        self.values = [unknown("float") for _ in self.values]

    def split(self, sizes, *args, **options):
        if not is_known(sizes) or not isinstance(sizes, (list, tuple)):
            return self._tensor().split(sizes, *args, **options)
        return tuple(self[sum(sizes[:i]) : sum(sizes[: i + 1])] for i in range(len(sizes)))

    def astype(self, kind):
        return self.int() if kind is int else self._tensor().astype(kind)

    def tolist(self):
        return self.item() if self.is_scalar else list(self.values)

    # fmt: off
    def __add__(self, other): return self._with(other, lambda a, b: a + b)
    def __sub__(self, other): return self._with(other, lambda a, b: a - b)
    def __rsub__(self, other): return self._with(other, lambda a, b: b - a)
    def __mul__(self, other): return self._with(other, lambda a, b: a * b)
    def __truediv__(self, other): return self._with(other, _divide)
    def __rtruediv__(self, other): return self._with(other, lambda a, b: _divide(b, a))
    def __floordiv__(self, other): return self._with(other, lambda a, b: a // _unless_zero(b))
    def __mod__(self, other): return self._with(other, lambda a, b: a % _unless_zero(b))
    def __pow__(self, other): return self._with(other, lambda a, b: _unless_zero(a) ** b)
    def __rpow__(self, other): return self._with(other, lambda a, b: _unless_zero(b) ** a)
    def __eq__(self, other): return self._with(other, lambda a, b: a == b)
    def __ne__(self, other): return self._with(other, lambda a, b: a != b)
    def __lt__(self, other): return self._with(other, lambda a, b: a < b)
    def __le__(self, other): return self._with(other, lambda a, b: a <= b)
    def __gt__(self, other): return self._with(other, lambda a, b: a > b)
    def __ge__(self, other): return self._with(other, lambda a, b: a >= b)
    def __neg__(self): return self * -1
    def __pos__(self): return self
    def __len__(self): return len(self.values)
    def __iter__(self): return iter([self._scalar(x) for x in self.values])
    def __bool__(self): return bool(self.item())
    def __int__(self): return int(self.item())
    def __float__(self): return float(self.item())
    def __matmul__(self, other): return self._tensor() @ other
    def __and__(self, other): return self._tensor() & other
    def __rmatmul__(self, other): return other @ self._tensor()
    def __invert__(self): return ~self._tensor()
    def item(self): return self.values[0] if len(self.values) == 1 else unknown()
    def int(self): return self._like([int(x) for x in self.values], False)
    def long(self): return Vector(self.package, [int(x) for x in self.values], self.is_scalar)
    def float(self): return Vector(self.package, [float(x) for x in self.values], self.is_scalar)
    def clone(self): return self._like(self.values)
    def numpy(self): return Vector("numpy", self.values, self.is_scalar)
    # fmt: on

    __radd__, __rmul__, __index__, asnumpy = __add__, __mul__, __int__, numpy
    __or__ = __xor__ = __rand__ = __ror__ = __rfloordiv__ = __rmod__ = __and__
    copy = detach = cpu = clone


def _may_divide(value):
    return not is_known(value) or value != 0


def _unless_zero(value):
    return value if _may_divide(value) else unknown()


def _divide(a, b):
    return a / b if _may_divide(b) else unknown("float")


def _is_number(value):
    return is_known(value) and isinstance(value, (int, float))


def _as_vector(package, data):
    """None if it is not one."""
    if type(data) is Vector:
        return data
    if _is_number(data):
        return Vector(package, [data], True)
    if not is_known(data) or not isinstance(data, (list, tuple, range)) or len(data) > LONGEST:
        return None
    if not all(_is_number(x) for x in data):
        return None
    is_real = any(isinstance(x, float) for x in data)
    return Vector(package, [float(x) if is_real else x for x in data])


def _result(vector):
    return vector._scalar(vector.item()) if vector.is_scalar else vector


def _each(function):
    def apply(package, data, *args, **options):
        vector = _as_vector(package, data)
        if vector is None or args or options:
            return NotImplemented
        return _result(vector._like([function(x) for x in vector.values]))

    return apply


def _typed(vector, options):
    """With the dtype and device that a factory was given."""
    dtype = options.pop("dtype", None)
    options.pop("device", None)
    name = "" if dtype is None else dtype.__name__
    if (
        vector is None
        or options
        or name not in ("", "float", "float32", "float64", "int", "int32", "int64", "long")
    ):
        return NotImplemented
    if name:
        vector = vector.float() if "float" in name else vector.long()
    return _result(vector._like(vector.values, name not in ("float64", "int", "int32")))


def array(package, data, dtype=None, **options):
    vector = _typed(_as_vector(package, data), {"dtype": dtype, **options})
    if type(vector) is Vector and package == "torch" and type(data) is list and not options:
        vector.is_on_default_device = True
    return vector


def arange(package, *bounds, **options):
    if not all(_is_number(x) for x in bounds):
        return NotImplemented
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    count = math.ceil((stop - start) / step)
    values = [start + i * step for i in range(count if count <= LONGEST else 0)]
    return _typed(Vector(package, values) if count <= LONGEST else None, options)


def linspace(package, start, end=None, steps=None, **options):
    steps = options.pop("num", steps)
    if not _is_number(steps) or steps > LONGEST or end is None:
        return NotImplemented
    start, span = float(start), float(end) - float(start)
    values = [start + span * i / max(steps - 1, 1) for i in range(steps)]
    return _typed(Vector(package, values), options)


def cumsum(package, data, *args, **options):
    vector = _as_vector(package, data)
    return (
        NotImplemented
        if vector is None
        else vector._like([sum(vector.values[: i + 1]) for i in range(len(vector))])
    )


def diff(package, data, *args, **options):
    vector = _as_vector(package, data)
    return NotImplemented if vector is None or args or options else vector[1:] - vector[:-1]


def power(package, base, exponent):
    vector = _as_vector(package, base)
    return NotImplemented if vector is None else _result(vector**exponent)


def divide(package, a, b, **options):
    vector = _as_vector(package, a)
    return NotImplemented if vector is None or options else _result(vector / b)


def unique(package, data, **options):
    vector = _as_vector(package, data)
    if vector is None or options not in ({}, {"return_counts": True}):
        return NotImplemented
    values = sorted(set(vector.values))
    counts = vector._like([vector.values.count(x) for x in values])
    return (vector._like(values), counts) if options else vector._like(values)


def _total(function):
    def apply(package, data, *args, **options):
        vector = _as_vector(package, data)
        return (
            NotImplemented
            if vector is None or args or options
            else vector._scalar(function(vector.values))
        )

    return apply


FUNCTIONS = {
    "arange": arange,
    "linspace": linspace,
    "cumsum": cumsum,
    "diff": diff,
    "pow": power,
    "power": power,
    "divide": divide,
    "unique": unique,
    "sum": _total(sum),
    "prod": _total(math.prod),
    "min": _total(min),
    "max": _total(max),
    "array": array,
    "asarray": array,
    "tensor": array,
    "Tensor": lambda package, *args, **options: (
        array(package, *args, **options) if package == "mindspore" else NotImplemented
    ),
    "log": _each(lambda x: math.log(x) if x > 0 else unknown("float")),
    "log2": _each(lambda x: math.log2(x) if x > 0 else unknown("float")),
    "sqrt": _each(lambda x: math.sqrt(x) if x >= 0 else unknown("float")),
    "exp": _each(lambda x: math.exp(x) if x < 80 else unknown("float")),
    "round": _each(lambda x: type(x)(round(x))),
    "floor": _each(lambda x: float(math.floor(x))),
    "ceil": _each(lambda x: float(math.ceil(x))),
}
