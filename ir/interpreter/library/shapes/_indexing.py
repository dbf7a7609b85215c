"""Rules for subscripts, and for the functions that pick elements."""

from _factories import of_data
from _forms import *
from _irtool import form, fresh_size, is_size, limited, refuse, surely


def _bound(index, length, otherwise):
    if index is None:
        return otherwise
    index = size(index)
    if surely(index < 0):
        index = index + length
        return (
            index if surely(index >= 0) else (0 if surely(index <= 0) else limited("max", index, 0))
        )
    if not surely(index >= 0):
        return ANY
    if surely(index <= length) or surely(index >= length):
        return index if surely(index <= length) else length
    return limited("min", length, index) if is_a(index, int) else limited("min", index, length)


def sliced(length, part):
    start, stop, step = part
    step = 1 if step is None else size(step)
    if surely(step < 0):
        return len(range(length)[part]) if is_a(length, int) else ANY
    span = _bound(stop, length, length) - _bound(start, length, 0)
    if surely(span < 0):
        return 0
    return ((span if surely(span >= 0) else limited("max", span, 0)) + step - 1) // step


def _is_mask(index):
    if is_form(index) and index.dtype is None:
        raise TypeError("it may be a mask or positions")
    return is_form(index) and index.dtype in ("bool", "uint8")


def _expanded(x, index):
    """A part for each dimension, with None for a new one."""
    parts = list(index) if is_a(index, tuple) else [index]
    for i, part in enumerate(parts):
        if is_a(part, list) and any(is_a(each, slice) or is_form(each) for each in part):
            raise TypeError("it is an old way to write a tuple")
        if (
            part is index
            and is_a(part, list)
            and any(isinstance(each, (list, tuple)) for each in part)
        ):
            raise TypeError("so is this")
        if isinstance(part, (list, tuple, range)) and not is_a(part, slice):
            parts[i] = of_data(part)
    used = sum([rank(p) if _is_mask(p) else int(p is not None and p is not ...) for p in parts])
    if used > rank(x):
        refuse(f"it has fewer dimensions than the {used} indices")
    at = next((i for i, part in enumerate(parts) if part is ...), len(parts))
    return parts[:at] + [slice(None)] * (rank(x) - used) + parts[at + 1 :]


class Indexing:
    def getitem(x, index):
        shape, picked, places, dim = [], None, set(), 0
        for part in _expanded(x, index):
            if part is None:
                shape.append(1)
                continue
            length, dim = x.shape[dim], dim + 1
            if is_a(part, slice):
                shape.append(sliced(length, part))
            elif not is_form(part):
                if surely(size(part) >= length) or surely(part < -length):
                    refuse("index {} is out of range for a size of {}", part, length)
            elif part.dtype in FLOATS:
                refuse(f"an index must be whole or bool, and is {part.dtype}")
            elif part.shape != () or _is_mask(part):
                own = part.shape
                if _is_mask(part):
                    for a, b in zip(x.shape[dim - 1 :], own):
                        agree(a, b, "a size of {} meets a mask of {}")
                    own, dim = (fresh_size(),), dim + rank(part) - 1
                    if picked is not None:  # Then it picks as many as the others do.
                        own = (ANY,)
                picked = broadcast(picked or (), own)
                places.add(len(shape))
        if picked is not None:
            # Tensors that stand apart put their dimensions first.
            at = min(places) if len(places) == 1 else 0
            shape[at:at] = picked
        return form(tuple(shape), x.dtype)

    def setitem(x, index, value):
        target = Indexing.getitem(x, index)
        for a, b in zip(target.shape[::-1], value.tail[::-1] if is_form(value) else ()):
            if surely(b != 1):
                agree(a, b, "a place of {} cannot hold a value of {}")
        return x

    def element(x):
        return form(x.shape[1:], x.dtype)

    def select(x, dim, index):
        return form(put(x.shape, axis(dim, rank(x))), x.dtype)

    def narrow(x, dim, start, length):
        return form(put(x.shape, axis(dim, rank(x)), size(length)), x.dtype)

    def index_select(x, dim, index):
        return form(put(x.shape, axis(dim, rank(x)), product(index.shape)), x.dtype)

    def gather(x, dim, index, **options):
        return cast(index, x.dtype)

    def take(x, index):
        return cast(index, x.dtype)

    def take_along_dim(x, indices, dim):
        dim = axis(dim, rank(x))
        return form(broadcast(put(x.shape, dim, 1), indices.shape), x.dtype)

    def embedding(x, weight, *args, **options):
        if x.dtype in FLOATS:
            refuse(f"its indices must be whole numbers, and are {x.dtype}")
        return ending(cast(x, weight.dtype), 0, weight.shape[1:])

    def one_hot(x, num_classes=-1):
        return ending(
            x, 0, [fresh_size() if surely(num_classes == -1) else size(num_classes)], "int64"
        )

    def masked_select(x, mask):
        return form((fresh_size(),), x.dtype)

    def nonzero(x, as_tuple=False):
        count = fresh_size()
        return (form((count,), "int64"),) * rank(x) if as_tuple else form((count, rank(x)), "int64")

    def multinomial(x, num_samples, replacement=False, **options):
        return ending(x, 1, [size(num_samples)], "int64")

    def unique(x):
        return form((fresh_size(),), x.dtype)

    argwhere = nonzero
