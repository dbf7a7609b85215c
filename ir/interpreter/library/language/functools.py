from _irtool import is_known, lose

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__")


class partial:
    def __init__(self, func, /, *args, **keywords):
        if is_known(func) and type(func) is partial:
            func, args, keywords = func.func, func.args + args, {**func.keywords, **keywords}
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


class partialmethod(partial):
    def __get__(self, instance, owner=None):
        if instance is None:
            return lambda first, *args, **kwargs: self.__get__(first)(*args, **kwargs)
        return partial(self.func, instance, *self.args, **self.keywords)


def update_wrapper(wrapper, wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=("__dict__",)):
    for name in assigned:
        if hasattr(wrapped, name):
            setattr(wrapper, name, getattr(wrapped, name))
    if updated and isinstance(wrapped, _function) is True:
        vars(wrapper).update(vars(wrapped))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped, *args, **kwargs):
    return lambda wrapper: update_wrapper(wrapper, wrapped, *args, **kwargs)


def reduce(function, iterable, *initial):
    items = iter(iterable)
    result = initial[0] if initial else next(items)
    for item in items:
        result = function(result, item)
    return result


def cache(function):
    results = {}

    def cached(*args, **kwargs):
        key = (*args, *kwargs.items())
        # Arguments that are not known may or may not be those of an earlier call.
        if is_known(key in results) and key in results:
            return results[key]
        result = function(*args, **kwargs)
        if is_known(key) and all(is_known(part) for part in args):
            results[key] = result
        return result

    cached.cache_clear = results.clear
    return update_wrapper(cached, function)


def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache


class cached_property:
    def __init__(self, func):
        self.func = func

    def __set_name__(self, owner, name):
        self.attrname = name

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        value = vars(instance)[self.attrname] = self.func(instance)
        return value


def total_ordering(cls):
    cls.__le__ = lambda a, b: a < b or a == b
    cls.__gt__ = lambda a, b: not a <= b
    cls.__ge__ = lambda a, b: not a < b
    return cls if "__lt__" in vars(cls) else lose()


def singledispatch(fallback):
    functions = {}

    def register(cls, function=None):
        if not isinstance(cls, type):
            functions[object] = lose()
            return cls
        if function is None:
            return lambda function: register(cls, function)
        functions[cls] = function
        return function

    def dispatch(first, *args, **kwargs):
        known = [functions[base] for base in type(first).__mro__ if base in functions]
        return (known[0] if known else fallback)(first, *args, **kwargs)

    dispatch.register = register
    return update_wrapper(dispatch, fallback)
