from copy import deepcopy
from types import SimpleNamespace
from typing import Any

from _irtool import annotation_text, is_known, unknown

MISSING = object()


class FrozenInstanceError(AttributeError): ...


class Field:
    _unmodelled = "repr hash"

    def __init__(self, *, default=MISSING, default_factory=MISSING, init=True, **more):
        vars(self).update(default=default, default_factory=default_factory, init=init)
        self.kw_only, self.compare = more.get("kw_only", MISSING), more.get("compare", True)
        self.metadata = more.get("metadata") or {}

    @property
    def type(self):
        """`list[int]` and its like are not modelled, and so pass any check."""
        is_plain = annotation_text(self._annotations, self.name).isalnum()
        return self._annotations[self.name] if is_plain else Any


field = Field


def _own_fields(cls, kw_only):
    annotations = vars(cls).get("__annotations__", {})
    for name in annotations:
        text = annotation_text(annotations, name)
        kw_only = kw_only or "KW_ONLY" in text
        if "ClassVar" in text or "KW_ONLY" in text:
            continue
        made = getattr(cls, name, MISSING)
        if not is_known(made) or type(made) is not Field:
            made = Field(default=made)
        elif made.default is MISSING:
            delattr(cls, name)
        else:
            setattr(cls, name, made.default)
        made.name, made._annotations, made._is_stored = name, annotations, "InitVar" not in text
        if made.kw_only is MISSING:
            made.kw_only = kw_only
        yield name, made


def _initialiser(cls, frozen):
    known = cls.__dataclass_fields__
    store = object.__setattr__ if frozen else setattr

    def __init__(self, *args, **kwargs):
        kwargs.update(zip(cls.__match_args__, args) if args else ())
        passed_on = []
        for name, each in known.items():
            if name in kwargs:
                value = kwargs.pop(name)
            elif each.default_factory is not MISSING:
                value = each.default_factory()
            elif each.init or not is_known(each.default) or each.default is not MISSING:
                value = (
                    unknown("lost")
                    if is_known(each.default) and each.default is MISSING
                    else each.default
                )
            else:
                continue
            if each._is_stored:
                store(self, name, value)
            else:
                passed_on.append(value)
        if kwargs:
            raise TypeError("the dataclass has no such field")
        if hasattr(self, "__post_init__"):
            self.__post_init__(*passed_on)

    return __init__


def _refuse(self, name, value):
    if name in self.__dataclass_fields__:
        raise FrozenInstanceError(name)
    object.__setattr__(self, name, value)


def _key(instance):
    return [getattr(instance, each.name) for each in fields(instance) if each.compare]


def dataclass(cls=None, /, **options):
    if cls is None:
        return lambda cls: dataclass(cls, **options)
    known = {}
    for base in cls.__mro__[:0:-1]:
        known.update(vars(base).get("__dataclass_fields__", {}))
    known.update(_own_fields(cls, options.get("kw_only", False)))
    cls.__dataclass_fields__ = known
    cls.__dataclass_params__ = SimpleNamespace(**{"repr": True, "frozen": False, **options})
    cls.__match_args__ = tuple([name for name, f in known.items() if f.init and not f.kw_only])
    if options.get("init", True) and "__init__" not in vars(cls):
        cls.__init__ = _initialiser(cls, options.get("frozen"))
    if options.get("eq", True) and "__eq__" not in vars(cls):
        cls.__eq__ = lambda a, b: a is b or (type(a) is type(b) and _key(a) == _key(b))
    if options.get("order"):
        cls.__lt__ = lambda a, b: _key(a) < _key(b)
        cls.__le__ = lambda a, b: _key(a) <= _key(b)
    if options.get("frozen"):
        cls.__setattr__ = _refuse
    return cls


def is_dataclass(value):
    return hasattr(value if isinstance(value, type) else type(value), "__dataclass_fields__")


def fields(value):
    return tuple([each for each in value.__dataclass_fields__.values() if each._is_stored])


def _plain(value):
    if not is_known(value):
        return value
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return {k: _plain(v) for k, v in value.items()} if type(value) is dict else deepcopy(value)


def asdict(instance):
    return {each.name: _plain(getattr(instance, each.name)) for each in fields(instance)}


def astuple(instance):
    return tuple(getattr(instance, each.name) for each in fields(instance))


def replace(instance, /, **changes):
    kept = {each.name: getattr(instance, each.name) for each in fields(instance) if each.init}
    return type(instance)(**{**kept, **changes})
