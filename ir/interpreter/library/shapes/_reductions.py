"""Rules for sums, extremes, norms and losses."""

from _forms import *
from _irtool import form, refuse, surely


class Pair(tuple):
    values = property(lambda self: self[0])
    indices = property(lambda self: self[1])


def reduced(x, dim, keepdim, dtype):
    if dim is None and not keepdim:
        return form((), dtype)
    dims = axes(dim, rank(x)) if dim is not None and dim != () and dim != [] else range(rank(x))
    shape = [1 if i in dims else n for i, n in enumerate(x.shape) if keepdim or i not in dims]
    return form(tuple(shape), dtype)


def _pair(values):
    return Pair((values, cast(values, "int64")))


def _loss(x, target, *args, reduction="mean", **options):
    if len(args) > 1 or "reduce" in options:
        raise TypeError("an older argument may ask for no reduction")
    return form((), x.dtype) if reduction != "none" else broadcast_all([x, target], x.dtype)


class Reductions:
    def sum(x, dim=None, keepdim=False, dtype=None):
        usual = x.dtype and (x.dtype if kind(x.dtype) >= 2 else "int64")
        return reduced(x, dim, keepdim, chosen(dtype, usual))

    prod = nansum = count_nonzero = sum

    def mean(x, dim=None, keepdim=False, dtype=None):
        needs_floats(cast(x, chosen(dtype, x.dtype)))
        return Reductions.amax(x, dim, keepdim, dtype)

    def amax(x, dim=None, keepdim=False, dtype=None):
        return reduced(x, dim, keepdim, chosen(dtype, x.dtype))

    def logsumexp(x, dim=None, keepdim=False):
        return reduced(x, dim, keepdim, floating(x.dtype))

    amin, nanmean = amax, mean

    def var(x, dim=None, unbiased=True, keepdim=False, correction=None):
        return reduced(x, None if is_a(dim, bool) else dim, keepdim, real(x.dtype))

    std = var

    def var_mean(*args, **options):
        return (Reductions.var(*args, **options),) * 2

    std_mean = var_mean

    def norm(x, p=2, dim=None, keepdim=False, ord=None, dtype=None):
        return reduced(x, dim, keepdim, real(chosen(dtype, x.dtype)))

    linalg_norm = linalg_vector_norm = norm

    def all(x, dim=None, keepdim=False):
        if dim == () or dim == []:
            raise TypeError("the frameworks differ on whether that is every dimension or none")
        return reduced(x, dim, keepdim, "bool" if x.dtype != "uint8" else None)

    any = all

    def argmax(x, dim=None, keepdim=False):
        return reduced(x, dim, keepdim, "int64")

    argmin = argmax

    def max(x, dim=None, keepdim=False, other=None):
        if is_form(dim) and dim.shape is None and dim.dtype is None:
            raise TypeError("it may be an axis or a tensor")
        if is_form(dim) or is_form(other):
            both = [x, dim if is_form(dim) else other]
            return broadcast_all(both, promote(both))
        values = reduced(x, dim, keepdim, x.dtype)
        return values if dim is None else _pair(values)

    min = median = max

    def kthvalue(x, k, dim=-1, keepdim=False):
        return Reductions.max(x, dim, keepdim)

    def sort(x, *args, **options):
        return _pair(x)

    cummax = cummin = sort

    def topk(x, k, dim=-1, largest=True, sorted=True):
        dim = axis(dim, rank(x))
        if surely(size(k) > x.shape[dim]):
            refuse("it cannot pick {} of {}", k, x.shape[dim])
        return _pair(form(put(x.shape, dim, size(k)), x.dtype))

    def diff(x, n=1, dim=-1, prepend=None, append=None):
        dim = axis(dim, rank(x))
        extra = sum([each.shape[dim] for each in (prepend, append) if each is not None])
        return form(put(x.shape, dim, x.shape[dim] + extra - n), x.dtype)

    def histc(x, bins=100, min=0, max=0):
        return form((size(bins),), x.dtype)

    def cosine_similarity(a, b, dim=1, eps=None):
        return reduced(broadcast_all([a, b], a.dtype), dim, False, a.dtype)

    def cross_entropy(x, target, *args, reduction="mean", **options):
        if rank(x) > 1 and target.shape:
            agree(x.shape[0], target.shape[0], "the batches have sizes of {} and {}")
        loss = _loss(x, x, *args, reduction=reduction, **options)
        return loss if reduction != "none" else reduced(x, min(rank(x) - 1, 1), False, x.dtype)

    nll_loss = cross_entropy
    mse_loss = l1_loss = smooth_l1_loss = huber_loss = kl_div = _loss
    binary_cross_entropy = binary_cross_entropy_with_logits = _loss
