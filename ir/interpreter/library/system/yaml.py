from _irtool import parse_yaml

# The parser's answer is written with these.
inf = float("inf")
nan = float("nan")


class YAMLError(Exception): ...


def load_all(stream, Loader=None):
    return iter(parse_yaml(stream if isinstance(stream, str) else stream.read()))


def load(stream, Loader=None):
    return next(load_all(stream), None)


safe_load = full_load = unsafe_load = load
safe_load_all = full_load_all = load_all
