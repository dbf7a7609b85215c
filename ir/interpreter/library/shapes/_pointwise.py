"""Rules for what works element by element, for casts, and for what describes a tensor."""

from _forms import *
from _irtool import dtype_name, dtype_object, form, fresh_size, is_device, refuse, surely, unknown

# Where the operator table does not tell the dtype.
KEEP_DTYPE = (
    "abs absolute neg negative sign floor ceil round trunc square frac sgn nan_to_num bitwise_not "
    "invert subtract floor_divide pow fmod remainder fmax fmin bitwise_and bitwise_or bitwise_xor "
    "lerp addcmul"
).split()


def pointwise(name, dtype_rule, x, *others, **options):
    """For each row of the operator table that has the trait `each`."""
    operands = [
        x,
        *others,
        *[v for k, v in options.items() if k in ("other", "exponent", "min", "max")],
    ]
    operands = [each for each in operands if each is not None]
    if any(isinstance(each, (tuple, list)) for each in operands):
        raise TypeError("a sequence may be taken for a tensor")
    if name in ("gelu", "silu", "mish", "softplus", "elu"):
        needs_floats(x)
    if dtype_rule == "bool" or dtype_rule == "same":
        dtype = "bool" if dtype_rule == "bool" else x.dtype
    elif dtype_rule == "promote" or name in KEEP_DTYPE or options.get("rounding_mode"):
        dtype = promote(operands)
    else:
        dtype = floating(promote(operands))
    dtype = real(dtype) if name in ("abs", "absolute", "angle") else dtype
    return broadcast_all([each for each in operands if is_form(each)], dtype)


def in_place(result, x):
    if x.shape is not None and result.shape is not None:
        if rank(result) > rank(x):
            refuse("the result has more dimensions than the tensor that it is written into")
        for own, wanted in zip(x.shape, result.shape):
            agree(own, wanted, "a size of {} cannot hold a result of {}")
    return x


def _casting(dtype):
    return lambda x, *args, **options: cast(x, dtype)


def same(x, *args, **options):
    return cast(x, chosen(options.get("dtype"), x.dtype))


class Pointwise:
    def __abs__(x):
        return cast(x, real(x.dtype))

    def masked_fill(x, mask, value):
        if mask.dtype in FLOATS:
            refuse(f"the mask must be of bools, and is {mask.dtype}")
        return broadcast_all([x, mask], x.dtype)

    def where(condition, input=None, other=None):
        if input is None and other is None:
            return (form((fresh_size(),), "int64"),) * rank(condition)
        forms = [each for each in (condition, input, other) if is_form(each)]
        return broadcast_all(forms, promote([input, other]))

    def method_where(x, condition, other):
        return Pointwise.where(condition, x, other)

    def softmax(x, dim=None, *args, **options):
        if x.shape is not None and is_a(dim, int):
            axis(dim, rank(x))
        return same(x, **options)

    log_softmax = softmax

    def cumsum(x, dim=None, dtype=None):
        axis(dim, rank(x))
        return cast(x, chosen(dtype, x.dtype and (x.dtype if kind(x.dtype) >= 2 else "int64")))

    cumprod = cumsum

    def glu(x, dim=-1):
        dim = axis(dim, rank(x))
        return form(put(x.shape, dim, x.shape[dim] // 2), x.dtype)

    def to(x, *targets, dtype=None, **options):
        result = chosen(dtype, x.dtype)
        for target in targets:
            if is_form(target):
                result = target.dtype
            elif not is_device(target):
                result = dtype_name(target)
        return cast(x, result)

    def method_type(x, dtype, **options):
        if surely(dtype is None):
            raise TypeError("it gives a name")
        return cast(x, dtype_name(dtype))

    def type_as(x, other):
        return cast(x, other.dtype)

    def argsort(x, *args, **options):
        return cast(x, "int64")

    def searchsorted(boundaries, x, **options):
        return cast(x, "int64")

    def bucketize(x, boundaries, **options):
        return cast(x, "int64")

    def isin(x, others, **options):
        return cast(x, "bool")

    def polar(x, angle):
        return broadcast_all([x, angle], "complex64" if x.dtype == "float32" else None)

    def view_as_complex(x):
        return ending(cast(x, None), 1, (), "complex64" if x.dtype == "float32" else None)

    def view_as_real(x):
        return ending(cast(x, None), 0, (2,), "float32" if x.dtype == "complex64" else None)

    def get_real(x):
        return cast(x, "float32" if x.dtype in ("complex64", "float32") else None)

    def fft_fftn(x, **options):
        if "s" in options or "n" in options:
            raise TypeError("the length changes")
        return cast(x, "complex64" if x.dtype in ("complex64", "float32") else None)

    def fft_rfft(x, n=None, dim=-1, norm=None):
        dim = axis(dim, rank(x))
        length = (x.shape[dim] if n is None else size(n)) // 2 + 1
        return form(put(x.shape, dim, length), "complex64" if x.dtype == "float32" else None)

    def fft_rfft2(x, dim=(-2, -1), norm=None):
        return Pointwise.fft_rfft(x, None, dim[-1])

    def fft_irfft(x, n=None, dim=-1, norm=None):
        dim = axis(dim, rank(x))
        length = 2 * (x.shape[dim] - 1) if n is None else size(n)
        return form(put(x.shape, dim, length), "float32" if x.dtype == "complex64" else None)

    def fft_irfft2(x, s=None, dim=(-2, -1), norm=None):
        if s is not None:
            x = form(put(x.shape, axis(dim[0], rank(x)), size(s[0])), x.dtype)
        return Pointwise.fft_irfft(x, s and s[1], dim[1])

    complex, get_imag, astype = polar, get_real, method_type
    fft_fft = fft_fft2 = fft_ifft = fft_ifft2 = fft_ifftn = fft_fftn
    float, double, half = _casting("float32"), _casting("float64"), _casting("float16")
    int, long, short = _casting("int32"), _casting("int64"), _casting("int16")
    bool, byte, bfloat16 = _casting("bool"), _casting("uint8"), _casting("bfloat16")
    clone = detach = contiguous = cpu = cuda = npu = get_data = Buffer = Variable = same
    flip = fliplr = flipud = roll = triu = tril = normalize = conj = bernoulli = same
    scatter = scatter_add = scatter_reduce = index_add = index_copy = index_fill = index_put = same
    masked_scatter = gumbel_softmax = prelu = channel_shuffle = local_response_norm = same
    threshold = tanhshrink = alpha_dropout = special_erf = special_expit = same

    def get_shape(x):
        return tuple(x.shape)

    def method_size(x, dim=None):
        if dim is None:
            return tuple(x.shape)
        return x.tail[dim] if x.shape is None and dim < 0 else x.shape[axis(dim, rank(x))]

    def get_dtype(x):
        return dtype_object(x.dtype)

    def is_floating_point(x):
        return kind(x.dtype) == 2

    def is_complex(x):
        return kind(x.dtype) == 3

    def is_tensor(x):
        return True if is_form(x) and x.shape is not None else unknown("bool")

    def get_is_nested(x):
        return rank(x) < 0

    def numel(x):
        return product(x.shape)

    get_ndim = dim = ndimension = rank
    get_is_sparse, nelement = get_is_nested, numel
