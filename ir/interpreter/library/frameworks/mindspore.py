from _irtool import unknown, version_of

__version__ = version_of("mindspore") or unknown("str")


def jit(function=None, *args, **options):
    return jit if function is None else function


ms_function = lazy_inline = jit_class = ms_class = jit


def recompute(block, *args, **kwargs):
    return block(*args, **kwargs)


ParameterTuple = tuple
