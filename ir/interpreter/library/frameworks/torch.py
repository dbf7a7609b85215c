from _irtool import unknown, version_of

__version__ = version_of("torch") or unknown("str")
Size = tuple
