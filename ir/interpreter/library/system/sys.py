import _irtool

path = []
argv = ["model.py"]
maxsize = 2**62 - 1 + 2**62
version_info = (3, _irtool.unknown("int"), _irtool.unknown("int"))


class _Modules:
    _unmodelled = "*"

    def get(self, name, default=None):
        module = _irtool.loaded_module(name)
        return _irtool.unknown("lost") if module is None else module

    __getitem__ = get

    def __setitem__(self, name, module): ...

    def __contains__(self, name):
        return _irtool.loaded_module(name) is not None or _irtool.unknown("bool")


modules = _Modules()


def exit(status=None):
    raise SystemExit(status)
