"""Rules for what rearranges, joins, divides and repeats tensors."""

from _forms import *
from _irtool import dtype_name, form, fresh_size, is_size, refuse, surely

MOST_PARTS = 1024


def _filled(shape, total):
    """With the size that `-1` stands for."""
    free = [i for i, each in enumerate(shape) if surely(each == -1)]
    rest = product([each for i, each in enumerate(shape) if i not in free])
    if len(free) > 1:
        refuse("only one size can be -1")
    if not free:
        if surely(rest != total):
            refuse("{} elements cannot be arranged as {}", total, rest)
        return shape
    if surely(total % rest != 0):
        refuse("{} elements cannot be divided by {}", total, rest)
    return put(shape, free[0], total // rest)


def _parts(x, dim, lengths):
    return tuple([form(put(x.shape, dim, length), x.dtype) for length in lengths])


def _count(value):
    if not is_a(value, int) or value > MOST_PARTS:
        raise TypeError("the number of parts is not known")
    return value


def _is_placeholder(x):
    """`cat` passes over an empty vector."""
    return x.shape is not None and rank(x) == 1 and surely(x.shape[0] == 0)


class Layout:
    def reshape(x, *given, shape=None, size=None):
        given = given or [size if shape is None else shape]
        return form(_filled(sizes(given), ANY if x.shape is None else product(x.shape)), x.dtype)

    view = reshape

    def view_as(x, other):
        return Layout.reshape(x, tuple(other.shape))

    reshape_as = view_as

    def flatten(x, start_dim=0, end_dim=-1):
        start, end = axis(start_dim, rank(x)), axis(end_dim, rank(x)) + 1
        return form((*x.shape[:start], product(x.shape[start:end]), *x.shape[end:]), x.dtype)

    def ravel(x):
        return Layout.flatten(x)

    def unflatten(x, dim, sizes):
        dim = axis(dim, rank(x))
        parts = _filled(tuple([size(each) for each in sizes]), x.shape[dim])
        return form(put(x.shape, dim, *parts), x.dtype)

    def squeeze(x, dim=None, *more):
        dims = range(rank(x)) if dim is None else axes([dim, *more] if more else dim, rank(x))
        kept = [each for i, each in enumerate(x.shape) if i not in dims or each != 1]
        return form(tuple(kept), x.dtype)

    def unsqueeze(x, dim):
        dim = axis(dim, rank(x) + 1)
        return form((*x.shape[:dim], 1, *x.shape[dim:]), x.dtype)

    def atleast_1d(x):
        return form((1,) * (1 - rank(x)) + x.shape, x.dtype)

    def atleast_2d(x):
        return form((1,) * (2 - rank(x)) + x.shape, x.dtype)

    def permute(x, *order, dims=None):
        order = axes(sizes(order or [dims]), max(rank(x), len(sizes(order or [dims]))))
        if sorted(order) != list(range(rank(x))):
            refuse(f"{tuple(order)} is no order of its {rank(x)} dimensions")
        return form(tuple([x.shape[i] for i in order]), x.dtype)

    def transpose(x, dim0, dim1):
        a, b = axis(dim0, rank(x)), axis(dim1, rank(x))
        return form(put(put(x.shape, a, x.shape[b]), b, x.shape[a]), x.dtype)

    swapaxes = swapdims = transpose

    def movedim(x, source, destination):
        source, destination = axes(source, rank(x)), axes(destination, rank(x))
        order = [i for i in range(rank(x)) if i not in source]
        for place, i in sorted(zip(destination, source)):
            order.insert(place, i)
        return Layout.permute(x, order)

    moveaxis = movedim

    def t(x):
        return form(x.shape[::-1], x.dtype)

    get_T = t

    def get_mT(x):
        return ending(x, 2, last(x, 2)[::-1])

    def expand(x, *given, size=None):
        wanted = sizes(given or [size])
        if len(wanted) < rank(x):
            refuse(f"it cannot be expanded to {len(wanted)} dimensions")
        shape = []
        for own, each in zip((1,) * (len(wanted) - rank(x)) + x.shape, wanted):
            if surely(each == -1):
                each = own
            elif surely(own != 1):
                each = agree(own, each, "a size of {} cannot be expanded to {}")
            shape.append(each)
        return form(tuple(shape), x.dtype)

    broadcast_to = expand

    def expand_as(x, other):
        return Layout.expand(x, tuple(other.shape))

    def broadcast_tensors(*forms):
        return tuple([broadcast_all(forms, x.dtype) for x in forms])

    def tile(x, *given, dims=None):
        counts = sizes(given or [dims])
        extra = len(counts) - rank(x)
        pairs = zip((1,) * extra + x.shape, (1,) * -extra + counts)
        return form(tuple([own * count for own, count in pairs]), x.dtype)

    def repeat(x, *given):
        if len(sizes(given)) < rank(x):
            refuse("it needs a count for each dimension")
        return Layout.tile(x, *given)

    def repeat_interleave(x, repeats, dim=None, output_size=None):
        if dim is None:
            x, dim = Layout.flatten(x), 0
        dim = axis(dim, rank(x))
        length = x.shape[dim] * repeats if is_size(repeats) else output_size or fresh_size()
        return form(put(x.shape, dim, length), x.dtype)

    def cat(tensors, dim=0):
        forms = [x for x in tensors if not _is_placeholder(x)] or tensors[:1]
        shape = next(x.shape for x in forms if x.shape is not None)
        dim, total = axis(dim, len(shape)), 0
        for x in forms:
            if x.shape is not None and rank(x) != len(shape):
                if min(rank(x), len(shape)) == 1:
                    raise TypeError("one may be empty")
                refuse(f"they have {len(shape)} and {rank(x)} dimensions")
            own = x.shape or (ANY,) * len(shape)
            total = total + own[dim]
            shape = [
                a if i == dim else agree(a, own[i], f"dimension {i} has sizes of {{}} and {{}}")
                for i, a in enumerate(shape)
            ]
        return form(put(shape, dim, total), promote(tensors))

    concat = concatenate = cat

    def stack(tensors, dim=0):
        if len({rank(x) for x in tensors if x.shape is not None}) > 1:
            refuse("their numbers of dimensions differ")
        known = [Layout.unsqueeze(x, dim) for x in tensors if x.shape is not None]
        joined = Layout.cat(known, dim)
        return form(put(joined.shape, axis(dim, rank(joined)), len(tensors)), promote(tensors))

    def hstack(tensors):
        return Layout.cat(tensors, min(rank(tensors[0]) - 1, 1))

    def vstack(tensors):
        return (Layout.stack if rank(tensors[0]) == 1 else Layout.cat)(tensors)

    def split(x, split_size=None, dim=0, split_size_or_sections=None):
        step = split_size_or_sections if split_size is None else split_size
        dim = axis(dim, rank(x))
        total = x.shape[dim]
        if isinstance(step, (tuple, list)):
            agree(total, sum(sizes([step])), "a size of {} has no parts that add up to {}")
            return _parts(x, dim, sizes([step]))
        count = max(_count((total + size(step) - 1) // step), 1)
        return _parts(x, dim, [step] * (count - 1) + [total - step * (count - 1)])

    split_with_sizes = split

    def chunk(x, chunks, dim=0):
        total = x.shape[axis(dim, rank(x))]
        if surely(total % chunks == 0):
            return _parts(x, axis(dim, rank(x)), [total // chunks] * _count(chunks))
        return Layout.split(x, (total + chunks - 1) // chunks, dim)

    def tensor_split(x, sections, dim=0):
        dim = axis(dim, rank(x))
        total = x.shape[dim]
        if isinstance(sections, (tuple, list)):
            ends = [
                0,
                *[min(each + total if each < 0 else each, total) for each in sections],
                total,
            ]
            return _parts(x, dim, [max(b - a, 0) for a, b in zip(ends, ends[1:])])
        return _parts(
            x, dim, [(total + sections - 1 - i) // sections for i in range(_count(sections))]
        )

    def unbind(x, dim=0):
        dim = axis(dim, rank(x))
        return (form(put(x.shape, dim), x.dtype),) * _count(x.shape[dim])

    def pad(x, pad, mode="constant", value=None):
        amounts = sizes([pad])
        own = last(x, len(amounts) // 2)
        extra = [amounts[i] + amounts[i + 1] for i in range(0, len(amounts), 2)][::-1]
        return ending(x, len(own), [a + b for a, b in zip(own, extra)])

    def method_unfold(x, dimension, size, step):
        dim = axis(dimension, rank(x))
        return form((*put(x.shape, dim, (x.shape[dim] - size) // step + 1), size), x.dtype)

    def as_strided(x, size, stride, storage_offset=None):
        return form(sizes([size]), x.dtype)

    def pixel_shuffle(x, upscale_factor):
        (channels, height, width), r = last(x, 3), upscale_factor
        if surely(channels % (r * r) != 0):
            refuse("{} channels cannot be divided by {}", channels, r * r)
        return ending(x, 3, (channels // (r * r), height * r, width * r))

    def pixel_unshuffle(x, downscale_factor):
        (channels, height, width), r = last(x, 3), downscale_factor
        return ending(x, 3, (channels * r * r, height // r, width // r))

    def rot90(x, k=1, dims=(0, 1)):
        return Layout.transpose(x, *dims) if k % 2 else x

    def diag_embed(x):
        return ending(x, 0, last(x, 1))

    def diag(x):
        return form(x.shape * 2 if rank(x) == 1 else (min(x.shape),), x.dtype)

    def diagonal(x, offset=0, dim1=0, dim2=1):
        a, b = axis(dim1, rank(x)), axis(dim2, rank(x))
        length = max(min(x.shape[a] + min(offset, 0), x.shape[b] - max(offset, 0)), 0)
        return form((*[n for i, n in enumerate(x.shape) if i not in (a, b)], length), x.dtype)

    def meshgrid(*vectors, indexing="ij"):
        vectors = vectors[0] if isinstance(vectors[0], (tuple, list)) else vectors
        shape = [product(x.shape) for x in vectors]
        if indexing == "xy":
            shape[:2] = shape[:2][::-1]
        return tuple([form(tuple(shape), x.dtype) for x in vectors])
