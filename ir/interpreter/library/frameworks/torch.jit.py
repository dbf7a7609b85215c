from _irtool import lose
from torch.nn import Module


def script(code, *args, **options):
    return lose(code) if isinstance(code, Module) else code


def annotate(kind, value):
    return value
