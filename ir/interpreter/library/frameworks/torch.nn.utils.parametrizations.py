from _irtool import unknown
from torch.nn import utils


def spectral_norm(module, *args, **options):
    """The layer gets a subclass, which computes its weight."""
    if not hasattr(module, "parametrizations"):
        cls = type(module)
        module.__class__ = type("Parametrized" + cls.__name__, (cls,), {"__module__": __name__})
        module.parametrizations = unknown()
    return module


def weight_norm(module, name="weight", dim=0):
    return spectral_norm(utils.weight_norm(module, name, dim))
