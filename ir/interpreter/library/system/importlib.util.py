import _irtool


class _Spec:
    _unmodelled = "*"

    def __bool__(self):
        return True


def find_spec(name, package=None):
    return _Spec() if _irtool.is_installed(name) else None
