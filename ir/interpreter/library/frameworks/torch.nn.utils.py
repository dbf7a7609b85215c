from torch.nn import Parameter


def weight_norm(module, name="weight", dim=0):
    """The weight gets a length of its own along one dimension."""
    shape = getattr(module, name).shape
    sizes = [] if dim is None else [n if i == dim % len(shape) else 1 for i, n in enumerate(shape)]
    vars(module)[name + "_g"] = Parameter(getattr(module, name).new_empty(sizes))
    return module


def remove_weight_norm(module, name="weight"):
    vars(module).pop(name + "_g", None)
    return module


def spectral_norm(module, *args, **options):
    return module


remove_spectral_norm = spectral_norm


def skip_init(cls, *args, **options):
    return cls(*args, **options)
