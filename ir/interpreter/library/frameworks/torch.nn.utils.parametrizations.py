from _irtool import unknown


def weight_norm(module, *args, **options):
    """The layer gets a subclass, which computes its weight."""
    if not hasattr(module, "parametrizations"):
        cls = type(module)
        module.__class__ = type("Parametrized" + cls.__name__, (cls,), {"__module__": __name__})
        module.parametrizations = unknown()
    return module


spectral_norm = orthogonal = weight_norm
