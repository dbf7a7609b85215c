"""Where LibTorch's modules differ from PyTorch's: a child goes by the name that it is registered
under, and not by that of the field which holds it."""

from _irtool import adopt, children, is_known, register
from torch.nn import Module, ModuleDict, ModuleList, Sequential


def names_of(owner, layer):
    if not is_known(layer) or isinstance(owner, (ModuleDict, ModuleList, Sequential)):
        return []
    return [name for name, each in children(owner).items() if is_known(each) and each is layer]


def set_field(self, name, value):
    (object.__setattr__ if names_of(self, value) else register)(self, name, value)


def register_module(self, name, layer):
    for field in names_of(self, layer):
        delattr(self, field)
        object.__setattr__(self, field, layer)
    adopt(self, name, layer)


def install():
    Module.__setattr__, Module.add_module = set_field, register_module
