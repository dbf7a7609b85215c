import _irtool
from _irtool import list_folder as listdir

sep = "/"
fspath = str


class PathLike: ...


class _Environment:
    """A variable that is set has an unknown value."""

    _unmodelled = "*"

    def __init__(self):
        self._changed = {}

    def __contains__(self, name):
        return name in self._changed or _irtool.is_in_environment(name)

    def __setitem__(self, name, value):
        self._changed[name] = value

    def __getitem__(self, name):
        return self.get(name, _irtool.unknown("str"))

    def get(self, key, default=None):
        return self._changed.get(key, _irtool.unknown("str")) if key in self else default


environ = _Environment()
getenv = environ.get


def getcwd():
    return _irtool.real_path(".")
