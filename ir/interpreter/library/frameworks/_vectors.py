"""The short vectors with which constructors work out widths, depths and rates.

Each of FUNCTIONS answers for the one of that name in NumPy, PyTorch or MindSpore, and gets the
package first. NotImplemented leaves the result unknown.
"""

import math

from _irtool import is_known, single, unknown

LONGEST = 256


class Vector:
    def __init__(self, package, values, is_scalar=False):
        if package != "numpy":
            values = [single(x) if isinstance(x, float) else x for x in values]
        vars(self).update(package=package, values=values, is_scalar=is_scalar)

    def _like(self, values):
        return Vector(self.package, values, self.is_scalar)

    def _scalar(self, value):
        return value if self.package == "numpy" else Vector(self.package, [value], True)

    def _unknown(self):
        return unknown("numpy" if self.package == "numpy" else "torch")

    def _with(self, other, operation):
        if is_known(other) and isinstance(other, (int, float)):
            return self._like([operation(x, other) for x in self.values])
        if not is_known(other) or type(other) is not Vector:
            return self._unknown()
        if other.is_scalar:
            return self._with(other.item(), operation)
        if self.is_scalar:
            return other._like([operation(self.item(), y) for y in other.values])
        if len(self.values) != len(other.values):
            return self._unknown()
        return self._like([operation(x, y) for x, y in zip(self.values, other.values)])

    def _apply(self, function, *args, **options):
        result = function(self.package, self, *args, **options)
        return self._unknown() if is_known(result) and result is NotImplemented else result

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name in FUNCTIONS:
            return lambda *args, **options: self._apply(FUNCTIONS[name], *args, **options)
        if name.endswith("_") or name in ("data", "fill", "sort"):
            self[:] = None
        return getattr(self._unknown(), name)

    def __getitem__(self, index):
        if is_known(index) and type(index) is slice:
            return self._like(self.values[index])
        return (
            self._scalar(self.values[index])
            if is_known(index) and type(index) is int
            else self._unknown()
        )

    def __setitem__(self, index, value):
        self.values = [unknown("float") for _ in self.values]

    def split(self, sizes, *args, **options):
        if not is_known(sizes) or not isinstance(sizes, (list, tuple)):
            return unknown()
        return tuple(self[sum(sizes[:i]) : sum(sizes[: i + 1])] for i in range(len(sizes)))

    def astype(self, kind):
        return self.int() if kind is int else self._unknown()

    def tolist(self):
        return self.item() if self.is_scalar else list(self.values)

    # fmt: off
    def __add__(self, other): return self._with(other, lambda a, b: a + b)
    def __sub__(self, other): return self._with(other, lambda a, b: a - b)
    def __rsub__(self, other): return self._with(other, lambda a, b: b - a)
    def __mul__(self, other): return self._with(other, lambda a, b: a * b)
    def __truediv__(self, other): return self._with(other, _divide)
    def __rtruediv__(self, other): return self._with(other, lambda a, b: _divide(b, a))
    def __floordiv__(self, other): return self._with(other, lambda a, b: a // b if b else unknown())
    def __mod__(self, other): return self._with(other, lambda a, b: a % b if b else unknown())
    def __pow__(self, other): return self._with(other, lambda a, b: a**b if a else unknown())
    def __rpow__(self, other): return self._with(other, lambda a, b: b**a if b else unknown())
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
    def __matmul__(self, other): return self._unknown()
    def __invert__(self): return self._unknown()
    def item(self): return self.values[0] if len(self.values) == 1 else unknown()
    def int(self): return self._like([int(x) for x in self.values])
    def float(self): return self._like([float(x) for x in self.values])
    def clone(self): return self._like(self.values)
    def numpy(self): return Vector("numpy", self.values, self.is_scalar)
    # fmt: on

    __radd__, __rmul__, __index__, long, asnumpy = __add__, __mul__, __int__, int, numpy
    __and__ = __or__ = __xor__ = __rand__ = __ror__ = __rmatmul__ = __rfloordiv__ = __rmod__ = (
        __matmul__
    )
    copy = detach = cpu = clone


def _divide(a, b):
    return a / b if b else unknown("float")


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
    return _result((vector.float() if "float" in name else vector.int()) if name else vector)


def array(package, data, dtype=None, **options):
    return _typed(_as_vector(package, data), {"dtype": dtype, **options})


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
