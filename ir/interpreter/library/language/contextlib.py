from functools import wraps

from _irtool import has_handlers


class AbstractContextManager:
    def __enter__(self):
        return self


class ContextDecorator:
    def _anew(self):
        return self

    def __call__(self, function):
        @wraps(function)
        def within(*args, **kwargs):
            with self._anew():
                return function(*args, **kwargs)

        return within


class _Around(ContextDecorator):
    def __init__(self, generator, make):
        self._generator, self._anew = generator, make

    def __enter__(self):
        return next(self._generator)

    def __exit__(self, kind, error, traceback):
        self._finish(error)

    def _finish(self, error):
        if error is None:
            next(self._generator, None)
            return False
        try:
            self._generator.throw(error)
        except StopIteration:
            return True


class _Handling(_Around):
    """Apart, since only an `__exit__` that returns something is taken to drop an exception."""

    def __exit__(self, kind, error, traceback):
        return self._finish(error)


def contextmanager(function):
    @wraps(function)
    def make(*args, **kwargs):
        generator = function(*args, **kwargs)
        kind = _Handling if has_handlers(generator) else _Around
        return kind(generator, lambda: make(*args, **kwargs))

    return make


class nullcontext:
    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result

    def __exit__(self, *error): ...


class closing(nullcontext):
    def __exit__(self, *error):
        self.enter_result.close()


class suppress(nullcontext):
    def __init__(self, *kinds):
        super().__init__()
        self._kinds = kinds

    def __exit__(self, kind, error, traceback):
        return kind is not None and isinstance(error, self._kinds)


class ExitStack(AbstractContextManager):
    def __init__(self):
        self._exits = []

    def enter_context(self, manager):
        value = manager.__enter__()
        self._exits.append(manager.__exit__)
        return value

    def callback(self, function, *args, **kwargs):
        self._exits.append(lambda *error: function(*args, **kwargs) and False)
        return function

    def close(self):
        self.__exit__(None, None, None)

    def __exit__(self, *error):
        is_dropped = False
        while self._exits:
            if self._exits.pop()(*error):
                is_dropped, error = True, (None, None, None)
        return is_dropped
