def count(start=0, step=1):
    while True:
        yield start
        start += step


def cycle(iterable):
    items = list(iterable)
    while items:
        yield from items


def repeat(item, times=None):
    return cycle([item]) if times is None else iter([item] * times)


def chain(*iterables):
    return _flatten(iterables)


def _flatten(iterables):
    for iterable in iterables:
        yield from iterable


chain.from_iterable = _flatten


def accumulate(iterable, func=None, *, initial=None):
    totals = [] if initial is None else [initial]
    yield from totals[:]
    for item in iterable:
        if totals:
            item = totals[-1] + item if func is None else func(totals[-1], item)
        totals = [item]
        yield item


def islice(iterable, *bounds):
    bounds = slice(*bounds)
    start, step = bounds.start or 0, bounds.step or 1
    if bounds.stop == 0:
        return
    for position, item in enumerate(iterable):
        if position >= start and (position - start) % step == 0:
            yield item
        if position + 1 == bounds.stop:
            return


def product(*iterables, repeat=1):
    rows = [()]
    for items in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in items]
    return iter(rows)


def permutations(iterable, r=None):
    items = list(iterable)
    rows = product(range(len(items)), repeat=len(items) if r is None else r)
    return (tuple(items[i] for i in row) for row in rows if len(set(row)) == len(row))


def combinations(iterable, r):
    items = list(iterable)
    rows = permutations(range(len(items)), r)
    return (tuple(items[i] for i in row) for row in rows if list(row) == sorted(row))


def zip_longest(*iterables, fillvalue=None):
    columns = [list(iterable) for iterable in iterables]
    size = max(map(len, columns), default=0)
    return zip(*[column + [fillvalue] * (size - len(column)) for column in columns])


def pairwise(iterable):
    items = list(iterable)
    return zip(items, items[1:])


def starmap(function, iterable):
    return (function(*row) for row in iterable)


def compress(data, selectors):
    return (item for item, is_kept in zip(data, selectors) if is_kept)


def filterfalse(predicate, iterable):
    return (item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    drops = True
    for item in iterable:
        drops = drops and predicate(item)
        if not drops:
            yield item


def groupby(iterable, key=None):
    groups = []
    for item in iterable:
        value = item if key is None else key(item)
        if not groups or groups[-1][0] != value:
            groups.append((value, []))
        groups[-1][1].append(item)
    return ((value, iter(items)) for value, items in groups)


def tee(iterable, n=2):
    items = list(iterable)
    return tuple(iter(items) for _ in range(n))
