from collections.abc import *
from collections.abc import MutableMapping


class OrderedDict(dict):
    def __init__(self, *others, **entries):
        self.update(*others, **entries)

    def update(self, *others, **entries):
        if type(self).__setitem__ is dict.__setitem__:
            return dict.update(self, *others, **entries)
        for key, value in dict(*others, **entries).items():
            self[key] = value

    def copy(self):
        return type(self)(self)

    def move_to_end(self, key, last=True):
        value = dict.pop(self, key)
        entries = {**self, key: value} if last else {key: value, **self}
        self.clear()
        dict.update(self, entries)


class defaultdict(dict):
    def __init__(self, default_factory=None, *others, **entries):
        self.default_factory = default_factory
        self.update(*others, **entries)

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        self[key] = self.default_factory()
        return self[key]

    def copy(self):
        return defaultdict(self.default_factory, self)


class Counter(dict):
    _unmodelled = "*"

    def __init__(self, items=(), **counts):
        self.update(items, **counts)

    def __missing__(self, key):
        return 0

    def update(self, items=(), **counts):
        pairs = items.items() if isinstance(items, dict) else [(item, 1) for item in items]
        for item, count in [*pairs, *counts.items()]:
            self[item] += count

    def most_common(self, n=None):
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]


class deque(list):
    def __init__(self, items=(), maxlen=None):
        self.maxlen = maxlen
        self.extend(items)

    def append(self, item):
        list.append(self, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            del self[0]

    def appendleft(self, item):
        self.insert(0, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            del self[-1]

    def extend(self, items):
        for item in list(items):
            self.append(item)

    def extendleft(self, items):
        for item in list(items):
            self.appendleft(item)

    def popleft(self):
        return self.pop(0)

    def rotate(self, n=1):
        n = n % len(self) if self else 0
        self[:] = self[len(self) - n :] + self[: len(self) - n]

    def copy(self):
        return deque(self, self.maxlen)


class UserDict(MutableMapping):
    def __init__(self, entries=None, **more):
        self.data = {}
        self.update(entries or {}, **more)

    def __getitem__(self, key):
        if key not in self.data and hasattr(self, "__missing__"):
            return self.__missing__(key)
        return self.data[key]

    def __setitem__(self, key, value):
        self.data[key] = value

    def __delitem__(self, key):
        del self.data[key]

    def __contains__(self, key):
        return key in self.data

    def __iter__(self):
        return iter(self.data)

    def __len__(self):
        return len(self.data)


class _Record(tuple):
    def __new__(cls, *args, **kwargs):
        fallback = cls.__new__.__dict__.get("__defaults__")
        given = {**cls._field_defaults, **dict(zip(cls._fields[::-1], (fallback or ())[::-1]))}
        given.update(zip(cls._fields, args), **kwargs)
        return tuple.__new__(cls, [given[name] for name in cls._fields])

    @classmethod
    def _make(cls, values):
        return cls(*values)

    def _asdict(self):
        return dict(zip(self._fields, self))

    def _replace(self, **changes):
        return type(self)(**{**self._asdict(), **changes})


def namedtuple(typename, field_names, *, defaults=None, rename=False, module=None):
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    names = tuple(field_names)
    members = {name: property(lambda self, i=i: self[i]) for i, name in enumerate(names)}
    members.update(_fields=names, __match_args__=names, __module__=module or "")
    members["_field_defaults"] = dict(zip(names[::-1], list(defaults or ())[::-1]))
    members["__new__"] = lambda cls, *args, **kwargs: _Record.__new__(cls, *args, **kwargs)
    return type(typename, (_Record,), members)
