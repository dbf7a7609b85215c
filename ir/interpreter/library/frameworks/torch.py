from _irtool import unknown, version_of

__version__ = version_of("torch") or unknown("str")
Size = tuple


class finfo:
    _unmodelled = "bits dtype"

    def __init__(self, dtype=None):
        self.min = self.max = self.eps = self.tiny = self.smallest_normal = unknown("float")


class iinfo:
    def __init__(self, dtype):
        self.min = self.max = self.bits = unknown("int")


def _assert(condition, message):
    assert condition, message
