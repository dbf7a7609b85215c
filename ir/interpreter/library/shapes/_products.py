"""Rules for matrix products, attention and normalisations."""

from _forms import *
from _irtool import cost, form, refuse, surely


def one_dtype(a, b):
    if a.dtype is not None and b.dtype is not None and a.dtype != b.dtype:
        refuse(f"their dtypes are {a.dtype} and {b.dtype}")
    return a.dtype or b.dtype


def elements(x):
    return ANY if x.shape is None else product(x.shape)


def _channels(x, parameters):
    needs_floats(x)
    for each in parameters:
        if each is not None and each.shape is not None:
            agree(x.shape[1], product(each.shape), "it gets {} channels and expects {}")
    return x


def _letters(term, x, widest):
    """One for each dimension. Those of `...` are numbers, counted from the right."""
    before, dots, after = term.partition("...")
    count = (rank(x) if x is not None else widest + len(term) - len(dots)) - len(before + after)
    if count < 0 or (count > 0 and not dots):
        refuse(f"`{term}` does not suit {rank(x)} dimensions")
    return [*before, *range(count, 0, -1), *after]


class Products:
    def matmul(a, other):
        b, dtype = other, one_dtype(a, other)
        if b.shape is not None and rank(b) == 2:
            inner = agree(last(a, 1)[0], b.shape[0], "the inner sizes are {} and {}")
            result = ending(a, 1, b.shape[1:], dtype)
        elif rank(a) == 0 or rank(b) == 0:
            refuse("each needs a dimension")
        else:
            inner = agree(a.shape[-1], b.shape[-min(rank(b), 2)], "the inner sizes are {} and {}")
            columns = b.shape[-1:] if rank(b) > 1 else ()
            result = form(broadcast(a.shape[:-2], b.shape[:-2]) + a.shape[-2:-1] + columns, dtype)
        cost(elements(result) * inner if rank(b) > 1 else 0)
        return result

    def bmm(a, mat2):
        if rank(a) != 3 or rank(mat2) != 3:
            refuse("each needs 3 dimensions")
        agree(a.shape[0], mat2.shape[0], "the batches have sizes of {} and {}")
        return Products.matmul(a, mat2)

    def mm(a, mat2, out_dtype=None):
        if rank(a) != 2 or rank(mat2) != 2:
            refuse("each needs 2 dimensions")
        result = Products.matmul(a, mat2)
        return cast(result, chosen(out_dtype, result.dtype))

    mv = dot = matmul

    def addmm(x, mat1, mat2, **options):
        result = Products.mm(mat1, mat2)
        return broadcast_all([x, result], result.dtype)

    def baddbmm(x, batch1, batch2, **options):
        result = Products.bmm(batch1, batch2)
        return broadcast_all([x, result], result.dtype)

    def grouped_mm(a, b, offs=None, bias=None):
        """Each row meets one of the matrices."""
        assert (rank(a), rank(b)) == (2, 3)
        return Products.matmul(a, form(b.shape[1:], b.dtype))

    def linalg_solve_triangular(a, b, **options):
        return form(broadcast(a.shape[:-2], b.shape[:-2]) + b.shape[-2:], a.dtype)

    def outer(a, b):
        return form(a.shape + b.shape, promote([a, b]))

    def linear(x, weight, bias=None):
        inner = agree(last(x, 1)[0], weight.shape[-1], "it gets {} features and expects {}")
        result = ending(x, 1, weight.shape[:-1], one_dtype(x, weight))
        cost(elements(result) * inner)
        return result

    def einsum(equation, *forms):
        forms = forms[0] if isinstance(forms[0], (tuple, list)) else forms
        left, arrow, right = equation.replace(" ", "").partition("->")
        terms = [_letters(term, x, 0) for term, x in zip(left.split(","), forms)]
        lengths = {}
        for term, x in zip(terms, forms):
            for letter, length in zip(term, x.shape):
                lengths[letter] = broadcast((lengths.get(letter, 1),), (length,))[0]
        if not arrow:
            right = "..." + "".join(sorted([c for c in left if c.isalpha() and left.count(c) == 1]))
        output = _letters(right, None, len([c for c in lengths if is_a(c, int)]) * ("..." in right))
        # From left to right, each pair with a letter to sum over is a matrix product.
        # A letter that one side only broadcasts is summed apart.
        terms = [
            [c for c, n in zip(t, x.shape) if not surely(n == 1)] for t, x in zip(terms, forms)
        ]
        held = terms[0]
        for i in range(1, len(terms)):
            later = output + [c for term in terms[i + 1 :] for c in term]
            both = held + [c for c in terms[i] if c not in held]
            summed = [c for c in held if c in terms[i] and c not in later]
            held = [c for c in both if c in later]
            if summed:
                cost(product([lengths[c] for c in held + summed]))
        return form(tuple([lengths[letter] for letter in output]), promote(forms))

    def scaled_dot_product_attention(
        query, key, value, attn_mask=None, *args, enable_gqa=False, **options
    ):
        inner = agree(
            query.shape[-1], key.shape[-1], "the queries have {} features and the keys {}"
        )
        length = agree(key.shape[-2], value.shape[-2], "there are {} keys and {} values")
        batch = query.shape[:-2]
        if surely(enable_gqa is False):
            batch = broadcast(broadcast(batch, key.shape[:-2]), value.shape[:-2])
        else:
            batch = broadcast(batch, (*key.shape[:-3], 1))
        if rank(key) != rank(value) or surely(key.shape[:-2] != value.shape[:-2]):
            raise TypeError("the two products have other batches")
        scores = (*batch, query.shape[-2], length)
        if attn_mask is not None:
            broadcast(scores, attn_mask.tail)
        cost(product(scores) * (inner + value.shape[-1]))
        return form((*scores[:-1], value.shape[-1]), one_dtype(query, value))

    def layer_norm(x, normalized_shape, *args, **options):
        needs_floats(x)
        wanted = sizes([normalized_shape])
        pairs = zip(last(x, len(wanted)), wanted)
        what = "it gets a size of {} and expects {}"
        return ending(x, len(wanted), [agree(own, each, what) for own, each in pairs])

    rms_norm = layer_norm

    def batch_norm(x, running_mean=None, running_var=None, weight=None, *args, **options):
        return _channels(x, [running_mean, weight])

    instance_norm = batch_norm

    def group_norm(x, num_groups, weight=None, *args, **options):
        if x.shape is not None and surely(x.shape[1] % num_groups != 0):
            refuse("{} channels cannot be divided into {} groups", x.shape[1], num_groups)
        return _channels(x, [weight])

    def expect(x, ranks, channels=None, dim=1, weight=None):
        """For layers: the ranks that one takes, and its size in a dimension."""
        if x.shape is not None and rank(x) not in ranks:
            refuse(f"it needs {' or '.join(map(str, ranks))} dimensions")
        if channels is not None:
            needs_floats(x)
        if channels is not None and (x.shape is not None or len(ranks) == 1 or dim < 0):
            own = last(x, -dim)[0] if dim < 0 else (x.shape or last(x, ranks[0]))[dim]
            agree(own, channels, "it gets {} channels and expects {}")
        return x
