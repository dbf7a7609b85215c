from os import PathLike, getcwd, path


class Path(PathLike):
    _unmodelled = "*"

    def __init__(self, *parts):
        self._text = path.join(*parts or ".")

    @classmethod
    def cwd(cls):
        return cls(getcwd())

    # fmt: off
    def __str__(self): return self._text
    def __bool__(self): return True
    def __eq__(self, other): return isinstance(other, Path) and self._text == other._text
    def __rtruediv__(self, other): return Path(other, self)
    def joinpath(self, *parts): return Path(self, *parts)
    def resolve(self, strict=False): return Path(path.realpath(self))
    def expanduser(self): return Path(path.expanduser(self))
    def with_name(self, name): return self.parent / name
    def with_suffix(self, suffix): return self.parent / (self.stem + suffix)
    def open(self, *args, **kwargs): return open(self, *args, **kwargs)
    def read_text(self, *args, **kwargs): return open(self).read()
    # fmt: on

    __truediv__, absolute, as_posix, __fspath__ = joinpath, resolve, __str__, __str__
    exists, is_file, is_dir, is_absolute = path.exists, path.isfile, path.isdir, path.isabs
    name = property(path.basename)
    stem = property(lambda self: path.splitext(self.name)[0])
    suffix = property(lambda self: path.splitext(self.name)[1])
    parent = property(lambda self: Path(path.dirname(self) or "."))

    @property
    def parents(self):
        parent = self.parent
        return () if parent._text == self._text else (parent, *parent.parents)


PurePath = PosixPath = PurePosixPath = Path
