from _irtool import is_known, unknown


class InvalidVersion(ValueError): ...


class Version:
    _unmodelled = "*"

    def __init__(self, text):
        text = str(text).partition("+")[0]
        parts = text.split(".") if is_known(text) else [""]
        is_plain = all(part.isdigit() for part in parts)
        self.release = tuple(map(int, [*parts, 0, 0]))[:3] if is_plain else unknown()
        self.base_version = self.public = text if is_plain else unknown("str")
        self.major, self.minor, self.micro = self.release

    # fmt: off
    def __str__(self): return self.public
    def __eq__(self, other): return self.release == other.release
    def __lt__(self, other): return self.release < other.release
    def __le__(self, other): return self.release <= other.release
    # fmt: on


parse = Version
